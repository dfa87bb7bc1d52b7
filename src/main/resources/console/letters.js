import {discard, replay} from './actions.js';
import {get} from './api.js';
import {h, update} from './dom.js';
import {
  ago, button, card, count, empty, letterLink, lettersLink, number, pill, route, searchBox, table,
} from './parts.js';

const SIZE = 25;

export function lettersPage({feed, group, search, reason, bucket}) {
  const selection = {feed, group, search, reason, bucket};
  const [head, chips, body] = [h('div.page-head'), h('div.chips'), h('div.stack')];
  let offset = 0;
  let turn = 0;
  let loaded = {};

  const box = searchBox('Search ids, keys, errors and bodies', search, text => {
    selection.search = text;
    history.replaceState(null, '', lettersLink(selection));
    turnTo(0);
  });

  function turnTo(first) {
    offset = first;
    dispatchEvent(new Event('refresh'));
  }

  // At 100,000 letters these queries are work, so they run when something has changed.
  async function refresh(status) {
    const key = JSON.stringify([status.deadLetters, selection, offset]);
    if (key === loaded.key && Date.now() - loaded.at < 6000) return;
    const mine = ++turn;
    const asked = {...selection};
    const [groups, page] = await Promise.all([get('dlq/groups', asked), get('dlq/letters', {...asked, offset, size: SIZE})]);
    if (mine !== turn) return;
    if (offset > 0 && page.letters.length === 0) return turnTo(0);
    loaded = {key, at: Date.now()};
    show(asked, groups.groups, page);
  }

  function show(asked, groups, {total, syncing, letters}) {
    const narrowed = Object.values(asked).some(Boolean);
    const these = narrowed ? 'these' : 'all';
    update(head,
      h('div', h('h1', 'Dead letters'), h('p',
        total > 0 ? `${count(total, 'dead letter')} in ${count(groups.length, 'group')}.` : 'Messages that Triage gave up on.',
        syncing && ' The queues are still being read, so there may be more.')),
      total > 0 && h('div.actions',
        button(`Discard ${these}…`, () => discard(asked)), button(`Replay ${these}…`, () => replay(asked), 'primary')));
    update(chips, ['feed', 'group', 'reason', 'bucket'].filter(name => asked[name]).map(name =>
      h('a.chip', {href: lettersLink({...asked, [name]: ''}), title: 'Remove this filter'}, `${name}: ${asked[name]}`)));
    if (total === 0) {
      return update(body, h('section.card', narrowed
        ? empty('No dead letter matches', 'They may have been replayed or discarded. Try fewer filters.')
        : empty('No dead letters', 'A message that cannot be delivered shows here, with the reason.')));
    }
    update(body,
      card('By cause', h('ul.groups', groups.map(one => groupRow(one, asked)))),
      card('In their original order', table([
        ['Dead letter', letter => [letterLink(letter.id), h('small.clamp', letter.key ?? letter.correlationId)], 'name'],
        ['Feed', letter => letter.feed, 'minor'],
        ['Reason', letter => pill(letter.reason), 'minor'],
        ['What went wrong', letter => h('span.mono.clamp', letter.status > 0 && `${letter.status} `, letter.words), 'grow'],
        ['Attempts', letter => letter.attempts, 'number.minor'],
        ['When', letter => ago(letter.deadAt), 'number.minor'],
      ], letters), total > SIZE && h('div.foot.pager',
        `${number(offset + 1)}–${number(offset + letters.length)} of ${number(total)}`,
        h('button.small', {disabled: offset === 0, onclick: () => turnTo(offset - SIZE)}, 'Previous'),
        h('button.small', {disabled: offset + SIZE >= total, onclick: () => turnTo(offset + SIZE)}, 'Next'))));
  }

  return {element: h('div.stack', h('div', head, h('div.filters', box, chips)), body), refresh};
}

function groupRow(group, selection) {
  const only = {...selection, group: group.id};
  return h('li',
    h('a.size', {href: lettersLink(only), title: 'List only these'}, number(group.count)),
    h('div.cause',
      h('div', h('strong', route(group)), ' ', pill(group.reason), h('span.faint', ' ',ago(group.lastAt))),
      h('p.mono.clamp', group.status > 0 && `${group.status} `, group.pattern),
      h('small.clamp', group.why)),
    h('div.actions', button('Discard…', () => discard(only), 'small'), button('Replay…', () => replay(only), 'small')));
}
