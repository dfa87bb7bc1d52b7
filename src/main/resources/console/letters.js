import {get, mayOperate} from './api.js';
import {h, update} from './dom.js';
import {
  ago, button, card, count, empty, letterLink, lettersLink, number, offsetOf, pager, pill, prose,
  route, searchBox, table,
} from './parts.js';
import {remember} from './place.js';
import {CONDITIONS, discard, replay} from './recovery.js';

const SIZE = 25;
const GROUPS = 10;
const AGES = {'': 'Any age', '1h': 'Older than an hour', '1d': 'Older than a day', '7d': 'Older than 7 days', '30d': 'Older than 30 days'};

export function lettersPage(parameters) {
  const selection = Object.fromEntries(Object.keys(CONDITIONS).map(name => [name, parameters[name] || undefined]));
  const offsets = {offset: offsetOf(parameters.offset), groupOffset: offsetOf(parameters.groupOffset)};
  const [head, chips, body] = [h('div.page-head'), h('div.chips'), h('div.stack')];
  let turn = 0;
  let loaded = {};

  // A viewer may not search bodies.
  const typed = mayOperate() ? 'search' : 'key';
  const box = searchBox(mayOperate() ? 'Search ids, keys, errors and bodies' : 'Find a whole key', selection[typed],
    text => narrow({[typed]: text}));
  const age = h('select', {name: 'until', 'aria-label': 'Age', onchange: () => narrow({until: age.value})},
    Object.entries({...AGES, ...selection.until && !AGES[selection.until] && {[selection.until]: `Until ${selection.until}`}})
      .map(([value, label]) => h('option', {value, selected: value === (selection.until ?? '')}, label)));

  function narrow(conditions) {
    Object.assign(selection, conditions);
    turnTo({offset: 0, groupOffset: 0});
  }

  function turnTo(changed) {
    remember({...selection, ...Object.assign(offsets, changed)});
    dispatchEvent(new Event('refresh'));
  }

  // At 100,000 letters these queries are work, so they run when something has changed.
  async function refresh(status) {
    const key = JSON.stringify([status.deadLetters, selection, offsets]);
    if (key === loaded.key && Date.now() - loaded.at < 6000) return;
    const mine = ++turn;
    const asked = {...selection};
    try {
      if (status.ledgerProblem) throw new Error(status.ledgerProblem);
      const [groups, page] = await Promise.all([
        get('dlq/groups', {...asked, offset: offsets.groupOffset, size: GROUPS}),
        get('dlq/letters', {...asked, offset: offsets.offset, size: SIZE})]);
      if (mine !== turn) return;
      if (offsets.offset > 0 && page.letters.length === 0) return turnTo({offset: 0});
      if (offsets.groupOffset > 0 && groups.groups.length === 0) return turnTo({groupOffset: 0});
      loaded = {key, at: Date.now()};
      showHead(asked, page, groups);
      showLists(asked, page, groups);
    } catch (problem) {
      if (!problem.status && !status.ledgerProblem) throw problem;
      if (mine !== turn) return;
      loaded = {};
      showHead(asked, {total: 0, letters: []}, {});
      update(body, h('section.card', empty('The dead letters cannot be listed', problem.message)));
    }
  }

  function showHead(asked, {total, syncing, letters}, {groups, groupCount}) {
    const facts = asked.group && groupCount === 1 ? factsOf(groups[0]) : [];
    const these = Object.values(asked).some(Boolean) ? 'these' : 'all';
    update(head,
      h('div', h('h1', 'Dead letters'), h('p',
        total > 0 ? `${count(total, 'dead letter')} in ${count(groupCount, 'group')}.` : 'Messages that Triage gave up on.',
        syncing && ' The queues are still being read, so there may be more.')),
      total > 0 && mayOperate() && h('div.actions',
        button('Paste ids…', () => replay({ids: []})),
        button(`Discard ${these}…`, () => discard(asked, facts)), button(`Replay ${these}…`, () => replay(asked, facts), 'primary')));
    update(chips,
      Object.keys(CONDITIONS).filter(name => asked[name] && name !== typed && name !== 'until').map(name =>
        h('a.chip', {href: lettersLink({...asked, [name]: ''}), title: 'Remove this filter'}, `${name}: ${asked[name]}`)),
      letters.some(({key}) => key && key === asked.search) &&
        h('a', {href: lettersLink({...asked, search: '', key: asked.search})}, `Only the key ${asked.search}`));
  }

  function showLists(asked, {total, partlySearched, letters}, {groups, groupCount}) {
    const unread = partlySearched > 0 && h('p.notice',
      `The search may miss ${count(partlySearched, 'dead letter')} with a long or binary body. It reads the first 256 KB of text.`);
    if (total === 0) {
      return update(body, unread, h('section.card', Object.values(asked).some(Boolean)
        ? empty('No dead letter matches', 'They may have been replayed or discarded. Try fewer filters.')
        : empty('No dead letters', 'A message that cannot be delivered shows here, with the reason.')));
    }
    const byCause = card('By cause', h('ul.groups', groups.map(one => groupRow(one, asked))),
      pager({offset: offsets.groupOffset, shown: groups.length, size: GROUPS, total: groupCount}, groupOffset => turnTo({groupOffset})));
    const list = card(asked.search ? 'Exact matches first, then in their original order' : 'In their original order', table([
      ['Dead letter', letter => [letterLink(letter.id), h('small.clamp', letter.key ?? letter.correlationId)], 'name'],
      ['Feed', ({feed, tenant}) =>
        [feed, tenant && h('small', h('a', {href: lettersLink({...asked, tenant}), title: 'List only this tenant'}, tenant))]],
      ['Reason', letter => pill(letter.reason)],
      ['What went wrong', letter => h('span.mono.clamp', letter.status > 0 && `${letter.status} `, letter.words), 'grow'],
      ['Attempts', letter => letter.attempts, 'number'],
      ['When', letter => ago(letter.deadAt), 'number'],
    ], letters, letter => letter.id), pager({offset: offsets.offset, shown: letters.length, size: SIZE, total}, offset => turnTo({offset})));
    update(body, unread, asked.search || asked.key ? [list, byCause] : [byCause, list]);
  }

  showHead(selection, {total: 0, letters: []}, {});
  return {element: h('div.stack', h('div', head, h('div.filters', box, age, chips)), body), refresh};
}

const causeOf = ({status, pattern}) => `${status > 0 ? `${status} ` : ''}${pattern}`;

/** Names a group in a dialog, where its id alone would say nothing. */
const factsOf = group => [['Route', route(group)], ['Reason', group.reason], ['Cause', causeOf(group)]];

function groupRow(group, selection) {
  const only = {...selection, group: group.id};
  const facts = factsOf(group);
  return h('li', {'data-key': mayOperate() ? group.id : group.sampleId},
    mayOperate() ? h('a.size', {href: lettersLink(only), title: 'List only these'}, number(group.count)) : h('span.size', number(group.count)),
    h('div.cause',
      h('div', h('strong', route(group)), ' ', pill(group.reason), h('span.faint', ' ', ago(group.lastAt))),
      h('p.mono', causeOf(group)),
      h('small.clamp', prose(group.why))),
    mayOperate() && h('div.actions',
      button('Discard…', () => discard(only, facts), 'small'), button('Replay…', () => replay(only, facts), 'small')));
}
