import {withoutFlags} from './advice.js';
import {get} from './api.js';
import {h, update} from './dom.js';
import {count, date, empty, none, offsetOf, pager, pill, prose, searchBox, table} from './parts.js';
import {remember} from './place.js';

const SIZE = 25;
const ACTIONS = ['replay', 'edit', 'discard', 'cancel', 'skip', 'pause', 'resume', 'send', 'unsubscribe', 'create-token', 'revoke-token'];
const OUTCOMES = ['done', 'incomplete', 'not-done', 'started', 'unknown'];

export function auditPage({search, key, who, action, outcome, offset: first}) {
  const filter = {search, key, who, action, outcome};
  const [chips, list] = [h('div.chips'), h('section.card', {hidden: true})];
  let offset = offsetOf(first);
  let turn = 0;

  function change(values, to = 0) {
    Object.assign(filter, values);
    offset = to;
    remember({...filter, offset});
    dispatchEvent(new Event('refresh'));
  }

  const only = (values, label) => h('button.link', {type: 'button', title: 'List only these', onclick: () => change(values)}, label);

  const select = (name, all, values) => h('select', {name, 'aria-label': name, onchange: ({target}) => change({[name]: target.value})},
    h('option', {value: ''}, all),
    values.map(value => h('option', {value, selected: value === filter[name]}, value.replaceAll('-', ' '))));

  async function refresh({ledgerProblem}) {
    const mine = ++turn;
    try {
      if (ledgerProblem) throw new Error(ledgerProblem);
      const found = await get('audit', {...filter, offset, limit: SIZE + 1});
      if (mine === turn) show(found);
    } catch (problem) {
      if (!problem.status && !ledgerProblem) throw problem;
      if (mine === turn) update(list, empty('The audit trail cannot be listed', problem.message));
    }
    list.hidden = !list.hasChildNodes();
  }

  function show(found) {
    if (offset > 0 && found.length === 0) return change({});
    const entries = found.slice(0, SIZE);
    update(chips, ['key', 'who'].filter(name => filter[name]).map(name =>
      h('button.chip', {type: 'button', title: 'Remove this filter', onclick: () => change({[name]: ''})}, `${name}: ${filter[name]}`)));
    if (entries.length === 0) {
      return update(list, Object.values(filter).some(Boolean)
        ? empty('No entry matches', 'A message’s id, key or correlation id must be whole. Try fewer filters.')
        : empty('Nobody has done anything yet', 'Each replay, edit, discard, skip, pause, resume and send shows here.'));
    }
    update(list, table([
      ['When', entry => h('time', date(entry.at))],
      ['Who', entry => [only({who: entry.who}, entry.who), h('small', proof(entry))], 'name'],
      ['Action', entry => [h('strong', entry.action.replaceAll('-', ' ')), ' ', withoutFlags(entry.subject),
        entry.note && h('small', `Note: ${entry.note}`)], 'half'],
      ['Key', entry => entry.key ? only({key: entry.key}, entry.key) : entry.keyCount > 1 ? count(entry.keyCount, 'key') : none(), 'name'],
      ['Outcome', entry => [pill(entry.outcome), entry.result && h('small', prose(entry.result))], 'half'],
    ], entries), pager({offset, shown: entries.length, size: SIZE, more: found.length > SIZE}, to => change({}, to)));
  }

  return {
    element: h('div.stack',
      h('div',
        h('div.page-head', h('div', h('h1', 'Audit trail'), h('p', 'What people did, here and in the terminal, and what came of it.'))),
        h('div.filters', searchBox('Search keys, ids, names and notes', search, text => change({search: text})),
          select('action', 'Any action', ACTIONS), select('outcome', 'Any outcome', OUTCOMES), chips)),
      list),
    refresh,
  };
}

function proof({verifiedBy, token}) {
  if (!verifiedBy) return 'not verified';
  return verifiedBy === 'proxy' && token ? `verified by proxy, with the token ${token}` : `verified by ${verifiedBy}`;
}
