// The dialogs that replay and discard dead letters. Each shows a dry run first.
import {get, post} from './api.js';
import {dialog, target, toast} from './dialog.js';
import {h, update} from './dom.js';
import {draftOf, dropDraft, keepDraft} from './drafts.js';
import {watch} from './jobs.js';
import {button, count, letterLink, number} from './parts.js';

const TRIAL = 10;

/** The conditions of a selection, with their names on a page. */
export const CONDITIONS = {
  feed: 'Feed', group: 'Group', reason: 'Reason', bucket: 'Bucket', key: 'Key', tenant: 'Tenant',
  since: 'Since', until: 'Older than', search: 'Containing',
};

/** `facts` describe the one dead letter or group that the selection means. */
function targetOf(selection, facts) {
  const given = Object.entries(CONDITIONS).map(([name, label]) => [label, selection[name]]).filter(([, value]) => value);
  const all = [...new Map([...given, ...facts])];
  return target(all.length > 0 ? all : [['Dead letters', 'All, of every feed']]);
}

const whole = selection => ({...selection, all: !Object.values(selection).some(Boolean)});

const line = (n, ...words) => n > 0 && h('li', h('strong', number(n)), ' ', words);

/** A search cannot select what it could not read. */
async function unsearched(selection) {
  const {partlySearched} = selection.search ? await get('dlq/letters', {...selection, size: '0'}) : {};
  return line(partlySearched, 'not selected, though the text may be in a long or binary body.');
}

// The plan's `asOf` goes with each order, so that dead letters made since are not swept in unseen.

export async function discard(selection, facts = []) {
  const report = h('div.plan', 'Counting…');
  const {choice, offer, fail} = dialog('Discard permanently?', targetOf(selection, facts), report);
  try {
    const [{selected, spared, holding, asOf}, missed] =
      await Promise.all([post('dlq/discard-plan', whole(selection)), unsearched(selection)]);
    update(report,
      h('p', h('strong', count(selected, 'dead letter')), ' will be removed and never delivered. This cannot be undone.'),
      h('ul',
        line(holding, 'holding a key: the messages behind will go ahead.'),
        line(spared, 'spared: a discard by age keeps a dead letter that holds its key.'), missed));
    offer(selected > 0 && choice(`Discard ${count(selected, 'dead letter')}`, 'danger',
      async actor => watch(await post('dlq/discard', {...whole(selection), asOf}, actor))));
  } catch (problem) {
    update(report);
    fail(problem);
  }
}

export async function editAndReplay(letter, facts) {
  const {id} = letter;
  try {
    const {body} = letter.body.whole ? letter : await get(`dlq/letters/${id}`, {whole: 'true'});
    if (!body.whole || body.binary) throw new Error('The whole body could not be read as text, so it cannot be edited here.');
    // A textarea turns every line ending into LF, which a partner that wants CRLF would refuse.
    const endings = new Set(body.text.match(/\r\n|\r|\n/g));
    if (endings.size > 1) throw new Error('This body mixes line endings. Edit it with: triage dlq replay --body FILE');
    const editor = h('textarea', {name: 'body', rows: 8, spellcheck: 'false', oninput: () => keepDraft(id, read())});
    const read = () => editor.value.replaceAll('\n', [...endings][0] ?? '\n');
    editor.value = draftOf(id) ?? body.text;
    const restored = draftOf(id) !== null && h('p.faint', 'This is the edit that you had begun. ', button('Start again', () => {
      dropDraft(id);
      editor.value = body.text;
      restored.remove();
    }, 'small'));
    replay({ids: [id]}, facts, {field: [h('label', 'New body. The old one stays on record.', editor), restored], read, id});
  } catch (problem) {
    toast(problem.message);
  }
}

const option = (box, title, words) => h('label.option', box, h('span', h('strong', title), h('small', words)));

/** What the partner has said about the calls of unknown outcome: that it acted, or that it did not. */
function partnersAnswer(changed) {
  const [acted, notActed] = ['confirmActed', 'confirmUnknown'].map(name => h('input', {type: 'checkbox', name, onchange: ({target: box}) => {
    (box === acted ? notActed : acted).checked = false;
    replyField.hidden = !acted.checked;
    changed();
  }}));
  const reply = h('textarea', {name: 'reply', rows: 2, spellcheck: 'false', maxlength: 8192});
  const replyField = h('label', {hidden: true}, 'Its reply, if later steps read it. Each dead letter gets the same. Without one, they get the body as it was.', reply);
  return {
    element: h('div.stack', {hidden: true},
      option(acted, 'The partner did act', 'Go on after the calls of unknown outcome. If it did not, they are never made.'), replyField,
      option(notActed, 'The partner did not act', 'Make those calls again. If it did, they happen twice.')),
    read: () => ({confirmActed: acted.checked, confirmUnknown: notActed.checked, reply: acted.checked && reply.value || null}),
  };
}

/** With an empty list of ids, it asks for the list. */
export function replay(selection, facts = [], edit) {
  const report = h('div.plan', 'Working out what would happen…');
  const rate = h('input', {name: 'rate', placeholder: 'No limit; or 50/s, 600/min'});
  const force = h('input', {type: 'checkbox', name: 'force', onchange: plan});
  const answer = partnersAnswer(plan);
  const list = selection.ids?.length === 0 && h('textarea', {name: 'ids', rows: 4, spellcheck: 'false', oninput: plan});
  const {choice, offer, fail} = dialog(edit ? 'Edit and replay' : 'Replay',
    list ? h('label', 'The ids of the dead letters, with spaces, commas or lines between them', list) : targetOf(selection, facts),
    edit?.field, report,
    !selection.ids && h('label', 'Rate', rate), answer.element,
    option(force, 'Force',
      'Send even what would overwrite a newer delivery or supersede an earlier dead letter, and go on if the first ones fail.'));
  let turn = 0;

  async function plan() {
    const mine = ++turn;
    const ids = list ? list.value.match(/[^\s,;"'[\]]+/g) : selection.ids;
    const order = {...whole({...selection, ids}), force: force.checked, ...answer.read()};
    offer();
    if (list && !ids) {
      fail();
      return update(report, 'Paste the ids to see what would happen.');
    }
    try {
      const [planned, missed] = await Promise.all([post('dlq/plan', {...order, body: edit?.read()}), unsearched(selection)]);
      if (mine !== turn) return;
      const {toSend, trial, unconfirmed, asOf} = planned;
      const go = only => async actor => {
        const body = edit?.read();
        const job = await post('dlq/replay', {...order, ...answer.read(), ...only, asOf, rate: rate.value.trim() || null, body}, actor);
        watch(job, () => edit && draftOf(edit.id) === body && dropDraft(edit.id));
      };
      const canTry = toSend > TRIAL && trial.length > 0;
      answer.element.hidden &&= unconfirmed === 0;
      update(report, dryRun(planned, missed), canTry && trial.length < TRIAL &&
        h('p', `Only ${trial.length} can be tried first, because the others would not reach the partner.`));
      offer(canTry && choice(`Try ${trial.length < TRIAL ? trial.length : 'ten'} first`, '', go({ids: trial})),
        toSend > 0 && choice(`Replay ${count(toSend, 'dead letter')}`, 'primary', go()));
      fail();
    } catch (problem) {
      if (mine !== turn) return;
      update(report);
      fail(problem);
    }
  }
  plan();
}

function dryRun({selected, toSend, overtaken, unconfirmed, unsure, sourceless, blocked, blockedBy, finishedCalls, pinnedCalls}, missed) {
  return [
    h('small', 'Dry run'),
    h('p', h('strong', `${number(toSend)} of ${count(selected, 'dead letter')}`), ' would go back to the queue',
      toSend > 1 ? ', in their original order.' : '.'),
    h('ul',
      line(overtaken, 'would return as superseded: a newer message of the key has been delivered.'),
      line(unconfirmed, 'left out: the partner may have acted on the call.'),
      line(unsure, 'left out: the ledger cannot tell whether newer data would be overwritten.'),
      line(blocked, 'left out: an earlier dead letter of the key would be superseded. Replay or discard ',
        blockedBy.map(id => [letterLink(id), ' ']), 'first.'),
      line(sourceless, 'left out: the source queue is not known.'), missed),
    finishedCalls > 0 && h('p.notice', `${count(finishedCalls, 'call')} had finished. A finished call keeps the old body `,
      'and is not made again, so correct it with the partner.'),
    pinnedCalls > 0 && h('p.notice', `The partner has or may have accepted ${count(pinnedCalls, 'call')} with the old body. `,
      'The Idempotency-Key stays the same, so it may repeat its old answer or refuse.'),
  ];
}
