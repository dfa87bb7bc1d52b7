import {pause, resume, skip, skipHold} from './actions.js';
import {get, mayOperate} from './api.js';
import {chart, legend} from './chart.js';
import {h, update} from './dom.js';
import {
  button, card, count, due, empty, letterLink, lettersLink, none, number, offsetOf, pager, pill, prose, route,
  searchBox, span, table, tone,
} from './parts.js';
import {remember} from './place.js';

const GROUPS_SHOWN = 4;
const SIZE = 20;

export function overviewPage({search = '', offset}) {
  const [attention, totals, plot, tables, tenants, waiting] =
    ['div', 'div', 'div.plot', 'div.pair', 'div.stack', 'div.waiting'].map(tag => h(tag));
  const page = {asks: {search, offset: offsetOf(offset), limit: SIZE}, refresh};
  const box = searchBox('Key, id, correlation id or tenant', search, text => ask({search: text, offset: 0}));
  page.element = h('div.stack', {hidden: true},
    attention,
    h('section.card', h('div.card-head', h('h2', 'The last five minutes'), totals), plot),
    tables,
    tenants,
    h('section.card', h('div.card-head', h('h2', 'Waiting messages'), box), waiting));

  let causes = {groups: [], groupCount: 0};
  let groupsOf;

  function ask(values) {
    Object.assign(page.asks, values);
    remember(values);
    dispatchEvent(new Event('refresh'));
  }

  async function refresh(status) {
    const asked = {...page.asks};
    if (asked.offset > 0 && status.feeds.every(feed => feed.waiting.length === 0)) return ask({offset: 0});
    // Grouping 100,000 letters is work, so it is done when the counts change, or twice a minute.
    const counts = JSON.stringify([status.deadLetters, Math.floor(Date.now() / 30_000)]);
    const [steps] = await Promise.all([get('recent'), counts !== groupsOf && loadGroups(counts)]);
    page.element.hidden = false;
    update(attention, needs(status, causes));
    update(totals, legend(steps));
    update(plot, chart(steps, Math.max(200, plot.clientWidth)));
    update(tables, feeds(status), partners(status.partners));
    tenants.hidden = status.tenants.every(({shown}) => shown.length === 0);
    update(tenants, status.tenants.filter(({shown}) => shown.length > 0).map(tenantsOf));
    update(waiting,
      [holds(status), onWaitQueues(status), waitingMessages(status, asked, ask)].map(part => h('div', part)));
  }

  // While the ledger is unavailable the rest of the page matters most, and says so itself.
  const loadGroups = counts =>
    get('dlq/groups', {size: GROUPS_SHOWN}).then(found => [causes, groupsOf] = [found, counts], () => {});

  return page;
}

function needs(status, {groups, groupCount}) {
  const item = (key, kind, title, detail, action) =>
    h(`li.need.${kind}`, {'data-key': key}, h('div', h('strong', title), h('p.clamp', detail)), action);
  const items = [
    ...status.alerts.filter(alert => !alert.deadLetters).map(alert => {
      const paused = tone(alert.reason) === 'paused';
      const cause = [alert.feed, alert.partner, alert.reason, alert.status].join(' ');
      return item(cause, paused ? 'paused' : 'bad', alert.title, prose(alert.detail),
        paused && mayOperate() && button('Resume', () => resume(alert.partner ? 'partner' : 'feed', alert.partner || alert.feed)));
    }),
    ...status.alertFailures.map(failure => item(failure, 'warn', 'Alerts are not getting through', failure)),
    ...groups.map(group => item(mayOperate() ? group.id : group.sampleId, tone(group.reason),
      [count(group.count, 'dead letter'), ' on ', route(group), ' ', pill(group.reason)],
      h('span.mono', group.status > 0 && `${group.status} `, group.pattern),
      h('a.button', {href: lettersLink(mayOperate() ? {group: group.id} : {feed: group.feed, reason: group.reason})}, 'Review'))),
  ];
  const more = groupCount - groups.length;
  const all = items.length + more;
  return [
    h('div.page-head', h('div',
      h(all ? 'h1' : 'h1.calm', all ? `${count(all, 'thing')} need${all === 1 ? 's' : ''} attention` : 'Nothing needs attention'),
      h('p', status.alertDestinations.length
        ? `Alerts go to ${status.alertDestinations.join(', ')}.`
        : prose('Alerts go only to the log. Name a destination under `alerts.to` in triage.yaml.')))),
    all > 0 && h('ul.card.needs', items,
      more > 0 && h('li.more', {'data-key': 'more'}, h('a', {href: '#/letters'}, `${count(more, 'more group')} of dead letters`))),
  ];
}

const toggle = kind => ({name, state}) => mayOperate() && (state === 'paused'
  ? button('Resume', () => resume(kind, name), 'small') : button('Pause', () => pause(kind, name), 'small'));

const named = (name, detail) => [h('strong', name), h('small.clamp', {title: detail}, detail)];

function backlog({backlog, backlogAtLeast, backlogAgeSeconds, backlogNote}) {
  if (backlog === null) return h('span.faint', {title: backlogNote}, 'unknown');
  return [h('span', {title: backlogNote}, backlogAtLeast && 'at least ', number(backlog)),
    backlogAgeSeconds > 0 && h('small', `oldest ${span(backlogAgeSeconds * 1000)}`)];
}

function feeds({feeds, deadLetters}) {
  const letters = new Map(Object.entries(deadLetters ?? {}));
  const notes = new Set(feeds.map(feed => feed.backlogNote).filter(Boolean));
  return card('Feeds', feeds.length === 0 ? empty('No feeds', 'A route that starts at a queue is a feed.') : table([
    ['Feed', feed => named(feed.name, feed.why ?? `${feed.queue} · order: ${feed.order}`), 'grow'],
    ['State', feed => pill(feed.state)],
    ['Backlog', backlog, 'number'],
    ['Delivered', feed => number(feed.delivered), 'number'],
    ['Dead letters', feed => letters.has(feed.name)
      ? h('a.alarm', {href: lettersLink({feed: feed.name})}, number(letters.get(feed.name)))
      : deadLetters ? '0' : none(), 'number'],
    ['', toggle('feed'), 'number'],
  ], feeds, feed => feed.name), [...notes].map(note => h('p.foot', 'Backlog: ', note)));
}

function gates(kind, all) {
  const detail = gate => gate.why ?? `${gate.inFlight} of ${gate.concurrency} calls in flight`
    + (gate.allowed < gate.concurrency ? `, ${gate.allowed} at once for now` : '');
  return table([
    [kind, gate => named(gate.name, detail(gate)), 'grow'],
    ['State', gate => [pill(gate.state), gate.nextProbeAt && h('small', 'probe ', due(gate.nextProbeAt))]],
    ['Waiting', gate => number(gate.waiting), 'number'],
    ['', toggle('partner'), 'number'],
  ], all, gate => gate.name);
}

const partners = all =>
  card('Partners', all.length === 0 ? empty('No partners yet', 'Each shows here from its first call.') : gates('Partner', all));

const tenantsOf = ({partner, matching, shown}) => card(`Tenants of ${partner}`, [gates('Tenant', shown),
  matching > shown.length && h('p.foot', `${shown.length} of ${number(matching)}. Search below for any other.`)]);

function holds(status) {
  const shown = status.feeds.flatMap(feed => feed.holds.map(hold => ({...hold, feed: feed.name})));
  const all = status.feeds.reduce((sum, feed) => sum + feed.holdCount, 0);
  return shown.length > 0 && [table([
    ['On hold', hold => [hold.key === null ? 'Every message' : h('span.mono.clamp', hold.key), h('small', hold.feed)], 'name'],
    ['Dead letter', hold => [letterLink(hold.id), ' ', pill(hold.state)], 'grow'],
    ['Behind it', hold => number(hold.behind), 'number'],
    ['', hold => mayOperate() && button('End hold', () => skipHold(hold), 'small'), 'number'],
  ], shown, hold => hold.id), all > shown.length && h('p.foot', `${shown.length} of ${count(all, 'hold')}`)];
}

const total = (items, field) => items.reduce((sum, item) => sum + item[field], 0);

function onWaitQueues({feeds}) {
  const shown = feeds.flatMap(feed => feed.moved.map(group => ({...group, feed: feed.name})));
  const [listed, all] = [total(shown, 'messages'), total(feeds, 'onWaitQueues')];
  return shown.length > 0 && [table([
    ['On wait queues', group => [h('span.mono.clamp', group.key ?? group.partner ?? (group.nextTryAt ? 'Retries' : 'Later messages')), h('small', group.feed)], 'name'],
    ['Wait for', group => h('span.clamp', group.waitsFor), 'grow'],
    ['Next try', group => group.nextTryAt ? due(group.nextTryAt) : none(), 'number'],
    ['Messages', group => number(group.messages), 'number'],
  ], shown), h('p.foot', `${all > listed ? `${number(listed)} of ` : ''}${count(all, 'message')} on wait queues`)];
}

/** A page has up to SIZE messages of each feed. */
function waitingMessages(status, {search, offset}, ask) {
  const shown = status.feeds.flatMap(feed => feed.waiting.map(message => ({...message, feed: feed.name})))
    .sort((a, b) => b.exact - a.exact);
  const moved = total(status.feeds, 'onWaitQueues');
  const all = total(status.feeds, 'waitingMatches');
  const before = status.feeds.reduce((sum, feed) => sum + Math.min(offset, feed.waitingMatches), 0);
  const unreceived = status.feeds.filter(feed => feed.state !== 'running' && feed.backlog !== 0).map(feed => feed.name);
  const dead = status.matchingLetters.length > 0
    && h('p.foot', h('a', {href: lettersLink(mayOperate() ? {search} : {key: search})}, 'Dead letters match this too'));
  if (shown.length === 0 && status.feeds.some(feed => feed.moved.length > 0)) return dead;
  if (shown.length === 0) {
    return [search
      ? empty('No waiting message matches', moved > 0
        ? `It may be among the ${number(moved)} on wait queues. Search for its whole order key, or for its partner.`
        : 'It is delivered, dead-lettered, discarded, in flight or still on its queue. The History page shows what was delivered.')
      : unreceived.length > 0
        ? empty('No waiting message has been received', `Those of ${unreceived.join(', ')} are on the broker, and count as backlog.`)
        : empty('Nothing is waiting', 'A message shows here while it waits for a retry, a partner or its turn.'), dead];
  }
  return [table([
    ['Message', m => [h('span.mono.clamp', m.key ?? m.correlationId), h('small', `${m.feed} · ${m.id}`)], 'name'],
    ['Waits for', m => [h('span.clamp', m.waitsFor), h('small.clamp', {title: m.failure}, m.failure)], 'grow'],
    ['Attempts', m => m.attempts ? `${m.attempts} of ${m.maxAttempts}` : none(), 'number'],
    ['Next try', m => m.nextTryAt ? due(m.nextTryAt) : none(), 'number'],
    ['Behind it', m => number(m.behind), 'number'],
    ['', m => mayOperate() && button('Skip', () => skip(m), 'small'), 'number'],
  ], shown, m => `${m.feed} ${m.id}`),
  pager({offset: before, shown: shown.length, size: shown.length, total: all},
    to => ask({offset: Math.max(0, offset + (to > before ? SIZE : -SIZE))}))
    || (search && h('p.foot', `${count(all, 'waiting message')} match${all === 1 ? 'es' : ''}`)),
  dead];
}
