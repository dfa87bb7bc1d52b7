import {get, mayOperate, query} from './api.js';
import {h, update} from './dom.js';
import {draftOf, dropDraft} from './drafts.js';
import {button, card, clock, count, date, empty, lettersLink, pill, prose, route, span, tone} from './parts.js';
import {backLink} from './place.js';
import {discard, editAndReplay, replay} from './recovery.js';

/** What has become of one that is not on its dead-letter queue: a heading, and a sentence. */
const SINCE = {
  delivered: ['Delivered', 'A replay delivered this message. It is no longer a dead letter.'],
  replayed: ['Replayed', 'This message is back on its source queue, and its feed has not settled it yet.'],
  discarded: ['Discarded', 'This message was discarded, and will not be delivered.'],
  missing: ['Found missing', 'The last scan did not find this message on its dead-letter queue.'],
};

export function letterPage({id = ''}) {
  const element = h('div.stack');
  const path = 'dlq/letters/' + encodeURIComponent(id);
  let whole;

  async function refresh() {
    const back = backLink('#/letters', 'Dead letters');
    try {
      const letter = await get(path);
      const fetched = whole?.replays === letter.replays && letter.state === 'open';
      update(element, show(back, fetched ? {...letter, body: whole.body, properties: whole.properties, warnings: whole.warnings} : letter));
    } catch (error) {
      update(element, back, h('section.card', empty('This dead letter cannot be shown', error.message)));
    }
  }

  async function loadWhole({target}) {
    target.disabled = true;
    whole = await get(path, {whole: 'true'}).catch(() => undefined);
    await refresh();
  }

  function show(back, letter) {
    const open = letter.state === 'open';
    const since = SINCE[letter.state];
    return [
      h('div', back, h('div.page-head',
        h('div', h('h1', h('span.mono', letter.id), ' ', pill(open ? letter.reason : letter.state)),
          h('p', since ? since[1] : prose(letter.why))),
        open && mayOperate() && actions(letter))),
      letter.warnings.map(warning => h('p.notice', warning)),
      h('div.detail',
        mayOperate()
          ? h('div.stack', draft(letter, refresh), since
            ? [bodies(letter), failure(letter, since)] : [failure(letter), bodies(letter, open && loadWhole)])
          : h('section.card', empty('A viewer sees no bodies', 'An operator can read the message, the request and the response.')),
        h('div.stack',
          card('Attempts', timeline(letter)),
          card('Details', facts([
            ['Route', route(letter)],
            ['Tenant', letter.tenant && h('a', {href: lettersLink({tenant: letter.tenant})}, letter.tenant)],
            ['Bucket', open && letter.bucket],
            ['Key', letter.key && h('a', {href: lettersLink({key: letter.key})}, letter.key)],
            ['Correlation id', letter.correlationId],
            ['From queue', letter.source],
            ['Kept on', open && letter.queue],
            ['Destination', letter.destination],
            ['Step', letter.step],
            ['Reply to', letter.replyTo],
            ['History', h('a', {href: '#/message' + query({id: letter.id})}, 'Every call of this message')],
            ['Group', open && mayOperate() && h('a', {href: lettersLink({group: letter.group})}, 'Similar dead letters')],
          ].filter(([, value]) => value))))),
    ];
  }

  return {element, refresh};
}

function actions(letter) {
  const selection = {ids: [letter.id]};
  const named = [['Dead letter', letter.id], ['Route', route(letter)], ['Key', letter.key]];
  const editable = !letter.body.binary && ['text', 'bytes', 'empty'].includes(letter.body.type);
  return h('div.actions',
    button('Discard…', () => discard(selection, named)),
    editable && button('Edit and replay…', () => editAndReplay(letter, named)),
    button('Replay…', () => replay(selection, named), 'primary'));
}

function draft({id}, refresh) {
  const drop = () => {
    dropDraft(id);
    refresh();
  };
  return draftOf(id) !== null && card('Your edit, which has not been sent', h('pre', draftOf(id)),
    h('p.foot', 'Only this browser tab has it. ', button('Delete it', drop, 'small')));
}

/** A step that calls no partner has the request and the reply of the last call before it. */
function failure({partner, error, why, request, reply}, past) {
  const ofCall = partner && reply;
  return [
    card(past ? 'Why it had failed' : ofCall ? 'The partner’s response' : 'The error',
      h('pre', ofCall ? reply : error || why), past && h('p.foot', prose(why))),
    !partner && reply && card('The last response before the error', h('pre', reply)),
    request && card(!partner ? 'The last request before the error' : past ? 'The request that failed' : 'The request as sent',
      h('pre', request)),
  ];
}

/** The latest body first. While an edited message is away, the index has its body from before the edit. */
function bodies(letter, loadWhole) {
  const edits = letter.edits.toReversed();
  const edit = edits.find(one => one.replacement);
  const away = edit && edit.at >= Date.parse(letter.deadAt);
  const title = edit ? `The message as ${edit.who} edited it` : 'The original message';
  return [
    card(title, away ? body(edit.replacement) : body(letter.body, loadWhole), facts(Object.entries(letter.properties))),
    edits.map(({who, at, replaced}) => card(`Before ${who} edited it, ${date(at)}`, body(replaced))),
  ];
}

function body({type, size, binary, text, whole}, loadWhole) {
  return [
    text && h('pre', binary ? hex(text) : text),
    h('p.foot', `JMS ${type} message · ${count(size, 'byte')}`, binary && ' · binary, shown in hexadecimal',
      (binary ? size > HEX_BYTES : !whole) && ' · only its start ',
      !binary && !whole && loadWhole && button('Show all', loadWhole, 'small')),
  ];
}

const HEX_BYTES = 512;

function hex(base64) {
  const bytes = [...atob(base64).slice(0, HEX_BYTES)].map(c => c.charCodeAt(0).toString(16).padStart(2, '0'));
  return bytes.map((byte, i) => byte + (i % 16 === 15 ? '\n' : ' ')).join('');
}

const facts = pairs => pairs.length > 0 && h('dl', pairs.map(([name, value]) => [h('dt', name), h('dd', value)]));

function timeline({history, deadAt, reason, state, stateSince}) {
  let nth = 0;
  return h('ol.timeline',
    history.map((attempt, i) => {
      const newReplay = attempt.replay !== (history[i - 1]?.replay ?? 0);
      nth = newReplay ? 1 : nth + 1;
      return [
        newReplay && h('li.plain', h('div', h('strong', `Replay ${attempt.replay}`))),
        h(`li.${tone(attempt.bucket)}`,
          h('div', h('strong', `Attempt ${nth}`), h('time', {title: date(attempt.at)}, clock(attempt.at))),
          h('p.clamp', {title: attempt.error}, attempt.error),
          h('small', `${attempt.bucket} · ${attempt.millis < 0 ? 'interrupted' : `took ${span(attempt.millis)}`}`,
            attempt.waitMillis > 0 && ` · then waited ${span(attempt.waitMillis)}`)),
      ];
    }),
    h(SINCE[state] ? 'li.plain' : 'li.end',
      h('div', h('strong', 'Dead-lettered')), h('small', reason.replace('-', ' '), Date.parse(deadAt) > 0 && ` · ${date(deadAt)}`)),
    SINCE[state] && h('li.end', h('div', h('strong', SINCE[state][0])), h('small', date(stateSince))));
}
