// Small pieces that several pages show.
import {h} from './dom.js';
import {forConsole} from './advice.js';
import {query} from './api.js';

export const number = n => n.toLocaleString('en-US');

export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;

export function span(millis) {
  const s = Math.round(millis / 1000);
  if (millis < 1000) return `${Math.round(millis)} ms`;
  if (s < 10) return `${+(millis / 1000).toFixed(1)} s`;
  if (s < 90) return `${s} s`;
  if (s < 5400) return `${Math.round(s / 60)} min`;
  return s < 129_600 ? `${Math.round(s / 3600)} h` : `${Math.round(s / 86_400)} days`;
}

export const date = at => new Date(at).toLocaleString('en-GB', {dateStyle: 'medium', timeStyle: 'medium'});

export const clock = at => new Date(at).toLocaleTimeString('en-GB');

const time = (at, words) => h('time', {title: date(at)}, words);

export function ago(at) {
  const past = Date.now() - new Date(at);
  return time(at, past < 10_000 ? 'just now' : `${span(past)} ago`);
}

export function due(at) {
  const ahead = at - Date.now();
  return time(at, ahead <= 0 ? 'due' : `in ${span(Math.ceil(ahead / 1000) * 1000)}`);
}

const TONES = {
  good: ['running', 'ok', 'delivered', 'done'],
  warn: ['recovering', 'full', 'transient', 'exhausted', 'expired', 'incomplete', 'stopped'],
  bad: ['circuit-open', 'disconnected', 'stalled', 'permanent', 'rejected', 'unreadable', 'failed', 'not-done',
    'dead-lettered'],
  paused: ['paused', 'credential', 'forbidden', 'outcome-unknown'],
};

export const tone = word => Object.keys(TONES).find(name => TONES[name].includes(word)) ?? 'plain';

export const pill = word => h(`span.pill.${tone(word)}`, word.replaceAll('-', ' '));

export const none = () => h('span.faint', '–');

export const button = (label, onclick, kind) =>
  h(kind ? `button.${kind}` : 'button', {type: 'button', onclick}, label);

export const card = (title, ...content) => h('section.card', h('div.card-head', h('h2', title)), content);

export const empty = (title, words) => h('div.empty', h('strong', title), h('p', words));

/**
 * Columns are [heading, item => content, class]. At a phone's width, each row folds into lines.
 * With `keyOf`, which tells the items apart, the rows do not move under the pointer.
 */
export function table(columns, items, keyOf) {
  const tag = (name, kind) => kind ? `${name}.${kind}` : name;
  return h('div.scroll', h('table',
    h('thead', h('tr', columns.map(([heading, , kind]) => h(tag('th', kind), heading)))),
    h('tbody', items.map(item => h('tr', {'data-key': keyOf?.(item)},
      columns.map(([heading, show, kind]) => h(tag('td', kind), {'data-label': heading}, [show(item)])))))));
}

/** The foot of a list with pages. A list with no `total` says whether there is `more`. */
export function pager({offset, shown, size, total, more = offset + size < total}, turnTo) {
  const turn = (label, disabled, to) => h('button.small', {type: 'button', disabled, onclick: () => turnTo(to)}, label);
  return (offset > 0 || more) && h('div.foot.pager',
    `${number(offset + 1)}–${number(offset + shown)}${total === undefined ? '' : ` of ${number(total)}`}`,
    turn('Previous', offset === 0, Math.max(0, offset - size)), turn('Next', !more, offset + size));
}

/** An offset from the address, where anything may stand. */
export const offsetOf = text => /^\d{1,9}$/.test(text) ? Number(text) : 0;

export const lettersLink = selection => '#/letters' + query(selection);

export const letterLink = id => h('a.mono', {href: '#/letter' + query({id})}, id);

export const route = ({feed, partner}) => [feed, partner].filter(Boolean).join(' → ');

/**
 * Triage's own sentences. Advice names buttons where there are some, and `commands` are set apart.
 * One that is hidden from a viewer takes no room.
 */
export const prose = text => text !== '(hidden)' && forConsole(text).split('`').map((part, i) => i % 2 ? h('code', part) : part);

export function searchBox(label, value, onsearch) {
  let timer;
  return h('input.search', {
    type: 'search', placeholder: label, 'aria-label': label, value, maxlength: 1000,
    oninput: ({target}) => {
      clearTimeout(timer);
      timer = setTimeout(() => target.isConnected && onsearch(target.value.trim()), 250);
    },
  });
}
