// Everything that changes something. Each asks first, and takes a name and a note for the audit trail.
import {get, post} from './api.js';
import {dialog, target, toast} from './dialog.js';
import {h, update} from './dom.js';
import {watch} from './jobs.js';
import {button, count, number} from './parts.js';

function act(verb, path, subject, words, body, facts) {
  const {choice, offer} = dialog(`${verb} ${subject}?`, facts && target(facts), h('p', words));
  offer(choice(verb, 'primary', async actor => toast((await post(path, body, actor)).message)));
}

export const pause = (kind, name) => act('Pause', 'pause', `the ${kind} ${name}`,
  'Its messages wait on their queues and spend no attempts. The pause survives a restart.', {name: `${kind}:${name}`});

export const resume = (kind, name) =>
  act('Resume', 'resume', `the ${kind} ${name}`, 'Its messages are delivered again.', {name: `${kind}:${name}`});

export const skip = ({id, feed, key, correlationId}) => act('Skip', 'skip', key ?? id,
  'It becomes a dead letter, which you can replay, and later messages of its key go ahead.', {id},
  [['Message', id], ['Feed', feed], ['Key', key], ['Correlation id', correlationId]]);

export const skipHold = ({id, feed, key}) => act('End hold', 'skip', key ? `on ${key}` : `on the feed ${feed}`,
  'The dead letter stays, and later messages of its key go ahead. Replaying it will then need Force.', {id},
  [['Dead letter', id], ['Feed', feed], ['Key', key]]);

/** The plan's `until` goes with the order, so that dead letters made since are not swept in unseen. */
const start = (path, order) => async actor => watch(await post(path, order, actor));

const whole = selection => ({...selection, all: !Object.values(selection).some(Boolean)});

export async function discard(selection) {
  const words = h('p', 'Counting…');
  const {choice, offer, fail} = dialog('Discard permanently?', words);
  try {
    const {selected, until} = await post('dlq/plan', whole(selection));
    update(words, h('strong', count(selected, 'dead letter')), ' will be removed and never delivered. This cannot be undone.');
    offer(choice(`Discard ${count(selected, 'dead letter')}`, 'danger', start('dlq/discard', {...whole(selection), until})));
  } catch (problem) {
    update(words);
    fail(problem);
  }
}

export async function editAndReplay(letter) {
  try {
    const {body} = letter.body.whole ? letter : await get(`dlq/letters/${letter.id}`, {whole: 'true'});
    if (!body.whole || body.binary) throw new Error('The whole body could not be read as text, so it cannot be edited here.');
    const editor = h('textarea', {name: 'body', rows: 10, spellcheck: 'false'});
    editor.value = body.text;
    // A textarea turns every line ending into LF, which a partner that wants CRLF would refuse.
    const endings = new Set(body.text.match(/\r\n|\r|\n/g));
    if (endings.size > 1) throw new Error('This body mixes line endings. Edit it with: triage dlq replay --body FILE');
    const read = () => editor.value.replaceAll('\n', [...endings][0] ?? '\n');
    replay({ids: [letter.id]}, {field: h('label', 'New body. The old one stays on record.', editor), read});
  } catch (problem) {
    toast(problem.message);
  }
}

export function replay(selection, edit) {
  const single = Boolean(selection.ids);
  const report = h('div.plan', 'Working out what would happen…');
  const rate = h('input', {name: 'rate', placeholder: 'As fast as the partner takes them; or 50/s, 600/min'});
  const [confirmUnknown, force] = ['confirmUnknown', 'force'].map(name => h('input', {type: 'checkbox', name, onchange: plan}));
  const option = (box, title, words) => h('label.option', box, h('span', h('strong', title), h('small', words)));
  const unknown = option(confirmUnknown, 'I have checked with the partner',
    'Repeat calls that it may have acted on. If it did, they happen twice.');
  unknown.hidden = true;
  const {choice, offer, fail} = dialog(edit ? 'Edit and replay' : 'Replay', edit?.field, report,
    !single && h('label', 'Rate', rate), unknown,
    option(force, 'Force',
      'Send even what would overwrite a newer delivery or supersede an earlier dead letter, and go on if the first ones fail.'));
  let turn = 0;

  async function plan() {
    const mine = ++turn;
    const order = {...whole(selection), force: force.checked, confirmUnknown: confirmUnknown.checked};
    offer();
    try {
      const {selected, toSend, overtaken, unconfirmed, unsure, sourceless, blocked, blockedBy, finishedCalls, pinnedCalls, until} =
        await post('dlq/plan', {...order, body: edit?.read()});
      if (mine !== turn) return;
      const go = limit => actor =>
        start('dlq/replay', {...order, until, limit, rate: rate.value.trim() || null, body: edit?.read()})(actor);
      const line = (n, words) => n > 0 && h('li', h('strong', number(n)), ' ', words);
      unknown.hidden &&= unconfirmed === 0;
      update(report, h('small', 'Dry run'),
        h('p', h('strong', `${number(toSend)} of ${count(selected, 'dead letter')}`), ' would go back to the queue',
          toSend > 1 ? ', in their original order.' : '.'),
        h('ul',
          line(overtaken, 'would return as superseded: a newer message of the key has been delivered.'),
          line(unconfirmed, 'left out: the partner may have acted on the call.'),
          line(unsure, 'left out: the ledger cannot tell whether newer data would be overwritten.'),
          line(blocked, ['left out: an earlier dead letter of the key would be superseded. Replay or discard ',
            blockedBy.map(id => [h('a.mono', {href: '#/letter?id=' + encodeURIComponent(id)}, id), ' ']), 'first.']),
          line(sourceless, 'left out: the source queue is not known.')),
        finishedCalls > 0 && h('p.notice', `${count(finishedCalls, 'call')} had finished. A finished call keeps the old body `,
          'and is not made again, so correct it with the partner.'),
        pinnedCalls > 0 && h('p.notice', `The partner has or may have accepted ${count(pinnedCalls, 'call')} with the old body. `,
          'The Idempotency-Key stays the same, so it may repeat its old answer or refuse.'));
      offer(toSend > 10 && choice('Try ten first', '', go(10)),
        toSend > 0 && choice(`Replay ${count(toSend, 'dead letter')}`, 'primary', go()));
      fail();
    } catch (problem) {
      update(report);
      fail(problem);
    }
  }
  plan();
}
