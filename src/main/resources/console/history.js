import {get, query} from './api.js';
import {h, update} from './dom.js';
import {card, count, date, empty, none, pill, prose, searchBox, span, table, tone} from './parts.js';
import {backLink, remember} from './place.js';

const SIZE = 25;
const MOST_GAPS = 3;
const MOST_RESULTS = 4;

export const historyLink = values => '#/history' + query(values);

const messageLink = id => '#/message' + query({id});

export function historyPage({search, key, feed, since, until, after}) {
  const asked = {search, key, feed, since, until, after};
  const [chips, body] = [h('div.chips'), h('div.stack')];
  let turn = 0;
  let loaded = {};

  function change(values) {
    Object.assign(asked, values, {after: ''});
    remember(asked);
    dispatchEvent(new Event('refresh'));
  }

  const timeBox = (name, label) => h('label.when', label, h('input', {
    type: 'datetime-local', name, value: localTime(asked[name]),
    onchange: ({target}) => change({[name]: target.value && String(new Date(target.value).getTime())}),
  }));

  // A search for part of a name reads much, so it is repeated less often.
  async function refresh() {
    const these = {...asked};
    const text = JSON.stringify(these);
    if (text === loaded.text && these.search && Date.now() - loaded.at < 5 * loaded.took) return;
    const [mine, began] = [++turn, Date.now()];
    const page = await get('history', {...these, unsettled: 'true', limit: SIZE}).catch(error => ({error}));
    if (mine !== turn) return;
    loaded = {text, at: Date.now(), took: Date.now() - began};
    update(chips, ['feed', 'key'].filter(name => these[name]).map(name => h('a.chip',
      {href: historyLink({...these, after: '', [name]: ''}), title: 'Remove this filter'}, `${name}: ${these[name]}`)));
    update(body, page.error
      ? h('section.card', empty('The history cannot be shown', page.error.message))
      : [notices(page), h('section.card', list(page, these), foot(page, these))]);
  }

  return {
    element: h('div.stack',
      h('div',
        h('div.page-head', h('div', h('h1', 'History'), h('p', 'What happened to each message, latest first.'))),
        h('div.filters', searchBox('Search keys, ids and correlation ids', search, text => change({search: text})),
          timeBox('since', 'From'), timeBox('until', 'To'), chips)),
      body),
    refresh,
  };
}

function localTime(millis) {
  if (!/^\d{12,13}$/.test(millis)) return null;
  const at = new Date(Number(millis));
  return new Date(at - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

function notices({enabled, gaps, problem}) {
  const period = ({since, until}) => `from ${date(since)} ${until === null ? 'on' : `to ${date(until)}`}`;
  return [
    !enabled && h('p.notice', prose('The history is turned off in `triage.yaml`.')),
    gaps.length > 0 && h('div.notice',
      gaps.slice(0, MOST_GAPS).map(gap => h('p', h('strong', `There may be a gap ${period(gap)}.`), ` ${gap.why}`)),
      gaps.length > MOST_GAPS && h('p', 'There are earlier gaps too. Set “To” to see them.'),
      problem && h('small', problem)),
  ];
}

function list({entries, next, oldestAt}, asked) {
  if (entries.length > 0) {
    return table([
      ['Message', ({id, key, correlationId}) =>
        [h('a.clamp', {href: messageLink(id)}, key ?? correlationId), h('small.mono', id)], 'half'],
      ['Feed', ({feed}) => h('a', {href: historyLink({...asked, after: '', feed}), title: 'List only this feed'}, feed)],
      ['Outcome', outcomeOf],
      ['When', entry => h('time', date(entry.at))],
      ['Attempts', results, 'half'],
    ], entries, entry => entry.id);
  }
  if (next) return empty('No match so far', 'The search has not reached the oldest messages.');
  return oldestAt === null
    ? empty('The history is empty', 'Each message shows here after its first attempt.')
    : empty('No message matches', `The history goes back to ${date(oldestAt)}.`);
}

const outcomeOf = ({outcome}) => pill(outcome ?? 'no outcome yet');

const resultOf = ({status, bucket}) => status || (bucket ? 'failed' : 'done');

const partnerOf = ({partner, tenant}) => tenant ? `${partner}/${tenant}` : partner;

function results({attempts, earlierAttempts}) {
  if (attempts.length === 0) return none();
  const total = attempts.length + earlierAttempts;
  return [
    h('div.chips', total > MOST_RESULTS && h('span.faint', `${count(total, 'attempt')} …`),
      attempts.slice(-MOST_RESULTS).map(it => h(`span.pill.${tone(it.bucket || 'ok')}`, resultOf(it)))),
    h('small.clamp', [...new Set(attempts.map(partnerOf))].join(', ')),
  ];
}

const waitingLink = search => h('a', {href: '#/' + query({search})}, 'See what is waiting');

function foot({next}, asked) {
  const name = asked.search || asked.key;
  return (name || next || asked.after) && h('div.foot.pager',
    name && h('span.lead', 'A message that has not been tried is not here. ', waitingLink(name)),
    asked.after && h('a.button.small', {href: historyLink({...asked, after: ''})}, 'Latest'),
    next && h('a.button.small', {href: historyLink({...asked, after: next})}, 'Older'));
}

export function messagePage({id = ''}) {
  const element = h('div.stack');

  async function refresh() {
    const back = backLink('#/history', 'History');
    const missing = words => update(element, h('div', back), h('section.card', empty('This message cannot be shown', words)));
    const page = await get('history', {search: id, unsettled: 'true'}).catch(error => ({error}));
    const entry = page.entries?.find(it => it.id === id);
    if (!entry) return missing(page.error?.message ?? 'The history does not have it. It may be too old.');
    const began = Math.min(entry.attempts[0]?.at ?? entry.at, entry.outcomes[0]?.at ?? entry.at);
    const gaps = page.gaps.filter(gap => (gap.until ?? Infinity) >= began && (gap.since <= entry.at || !entry.outcome));
    update(element,
      h('div', back, h('div.page-head',
        h('div', h('h1', h('span.mono', id), ' ', outcomeOf(entry)),
          !entry.outcome && h('p', 'It has been tried, and has no outcome. ', waitingLink(id))),
        entry.outcome === 'dead-lettered' && h('a.button', {href: '#/letter' + query({id})}, 'Open the dead letter'))),
      notices({...page, gaps}),
      h('div.detail',
        card('Attempts and outcomes', timeline(entry)),
        h('div.stack', card('Details', details(entry)), entry.body?.type && card('The message', bodyOf(entry.body)))));
  }

  return {element, refresh};
}

function details({feed, key, correlationId}) {
  return h('dl',
    h('dt', 'Feed'), h('dd', feed),
    key !== null && [h('dt', 'Key'), h('dd', h('a', {href: historyLink({feed, key}), title: 'List this key'}, key))],
    h('dt', 'Correlation id'), h('dd', correlationId));
}

function bodyOf({type, size, binary, text, whole}) {
  return [text && h('pre', text), h('p.foot',
    `JMS ${type} message · ${count(size, 'byte')}`, binary && ' · binary, shown in Base64', !whole && ' · only its start')];
}

function timeline({attempts, earlierAttempts, outcomes}) {
  const events = [...attempts, ...outcomes].sort((a, b) => a.replay - b.replay || a.at - b.at);
  const item = (kind, title, at, ...more) =>
    h(`li.${kind}`, h('div', h('strong', title), at && h('time', date(at))), more);
  return h('ol.timeline.whole',
    earlierAttempts > 0 && item('plain', `${count(earlierAttempts, 'earlier attempt')} left out`, null),
    events.map((it, i) => [
      it.replay !== (events[i - 1]?.replay ?? 0) && item('plain', `Replay ${it.replay}`, null),
      it.outcome
        ? item(tone(it.outcome), it.outcome[0].toUpperCase() + it.outcome.slice(1), it.at,
          it.why && h('p', prose(it.why)), it.reason && h('small', it.reason.replace('-', ' ')))
        : item(tone(it.bucket || 'ok'), `${it.method} ${partnerOf(it)}: ${resultOf(it)}`, it.at,
          it.error && h('p', it.error), h('small', it.bucket && `${it.bucket} · `, `took ${span(it.millis)}`)),
    ]));
}
