import {pause, resume, skip, skipHold} from './actions.js';
import {get} from './api.js';
import {chart, legend} from './chart.js';
import {h, update} from './dom.js';
import {
  button, card, count, due, empty, letterLink, lettersLink, none, number, pill, prose, route, searchBox,
  table, tone,
} from './parts.js';

const GROUPS_SHOWN = 4;

export function overviewPage() {
  const [attention, totals, plot, tables, tenants, waiting] =
    ['div', 'div', 'div.plot', 'div.pair', 'div.stack', 'div'].map(tag => h(tag));
  const page = {search: '', refresh};
  const search = searchBox('Key, id, correlation id or tenant', '', text => {
    page.search = text;
    dispatchEvent(new Event('refresh'));
  });
  page.element = h('div.stack', {hidden: true},
    attention,
    h('section.card', h('div.card-head', h('h2', 'The last five minutes'), totals), plot),
    tables,
    tenants,
    h('section.card', h('div.card-head', h('h2', 'Waiting messages'), search), waiting));

  let groups = [];
  let groupsOf;

  async function refresh(status) {
    // Grouping 100,000 letters is work, so it is done when the counts change, or twice a minute.
    const counts = JSON.stringify([status.deadLetters, Math.floor(Date.now() / 30_000)]);
    const [steps] = await Promise.all([get('recent'), counts !== groupsOf && loadGroups(counts)]);
    page.element.hidden = false;
    update(attention, needs(status, groups));
    update(totals, legend(steps));
    update(plot, chart(steps, Math.max(200, plot.clientWidth)));
    update(tables, feeds(status), partners(status.partners));
    tenants.hidden = status.tenants.every(({shown}) => shown.length === 0);
    update(tenants, status.tenants.filter(({shown}) => shown.length > 0).map(tenantsOf));
    update(waiting, holds(status), onWaitQueues(status), waitingMessages(status, page.search));
  }

  // While the ledger is unavailable the rest of the page matters most, and says so itself.
  const loadGroups = counts => get('dlq/groups').then(found => [groups, groupsOf] = [found.groups, counts], () => {});

  return page;
}

function needs(status, groups) {
  const item = (kind, title, detail, action) =>
    h(`li.need.${kind}`, h('div', h('strong', title), h('p.clamp', detail)), action);
  const items = [
    ...status.alerts.filter(alert => !alert.deadLetters).map(alert => {
      const paused = tone(alert.reason) === 'paused';
      return item(paused ? 'paused' : 'bad', alert.title, prose(alert.detail),
        paused && button('Resume', () => resume(alert.partner ? 'partner' : 'feed', alert.partner || alert.feed)));
    }),
    ...status.alertFailures.map(failure => item('warn', 'Alerts are not getting through', failure)),
    ...groups.slice(0, GROUPS_SHOWN).map(group => item(tone(group.reason),
      [count(group.count, 'dead letter'), ' on ', route(group), ' ', pill(group.reason)],
      h('span.mono', group.status > 0 && `${group.status} `, group.pattern),
      h('a.button', {href: lettersLink({group: group.id})}, 'Review'))),
  ];
  const more = Math.max(0, groups.length - GROUPS_SHOWN);
  const all = items.length + more;
  return [
    h('div.page-head', h('div',
      h(all ? 'h1' : 'h1.calm', all ? `${count(all, 'thing')} need${all === 1 ? 's' : ''} attention` : 'Nothing needs attention'),
      h('p', status.alertDestinations.length
        ? `Alerts go to ${status.alertDestinations.join(', ')}.`
        : prose('Alerts go only to the log. Name a destination under `alerts.to` in triage.yaml.')))),
    all > 0 && h('ul.card.needs', items,
      more > 0 && h('li.more', h('a', {href: '#/letters'}, `${count(more, 'more group')} of dead letters`))),
  ];
}

const toggle = kind => ({name, state}) => state === 'paused'
  ? button('Resume', () => resume(kind, name), 'small') : button('Pause', () => pause(kind, name), 'small');

const named = (name, detail) => [h('strong', name), h('small.clamp', {title: detail}, detail)];

function feeds({feeds, deadLetters}) {
  const letters = new Map(Object.entries(deadLetters ?? {}));
  return card('Feeds', feeds.length === 0 ? empty('No feeds', 'A route that starts at a queue is a feed.') : table([
    ['Feed', feed => named(feed.name, feed.why ?? `${feed.queue} · order: ${feed.order}`), 'grow'],
    ['State', feed => pill(feed.state)],
    ['Unacked', feed => number(feed.held), 'number.minor'],
    ['Delivered', feed => number(feed.delivered), 'number.minor'],
    ['Dead letters', feed => letters.has(feed.name)
      ? h('a.alarm', {href: lettersLink({feed: feed.name})}, number(letters.get(feed.name)))
      : deadLetters ? '0' : none(), 'number.minor'],
    ['', toggle('feed'), 'number'],
  ], feeds));
}

function gates(kind, all) {
  const detail = gate => gate.why ?? `${gate.inFlight} of ${gate.concurrency} calls in flight`
    + (gate.allowed < gate.concurrency ? `, ${gate.allowed} at once for now` : '');
  return table([
    [kind, gate => named(gate.name, detail(gate)), 'grow'],
    ['State', gate => [pill(gate.state), gate.nextProbeAt && h('small', 'probe ', due(gate.nextProbeAt))]],
    ['Waiting', gate => number(gate.waiting + gate.behind), 'number.minor'],
    ['', toggle('partner'), 'number'],
  ], all);
}

const partners = all =>
  card('Partners', all.length === 0 ? empty('No partners yet', 'Each shows here from its first call.') : gates('Partner', all));

const tenantsOf = ({partner, matching, shown}) => card(`Tenants of ${partner}`, [gates('Tenant', shown),
  matching > shown.length && h('p.foot', `${shown.length} of ${number(matching)}. Search below for any other.`)]);

function holds(status) {
  const shown = status.feeds.flatMap(feed => feed.holds.map(hold => ({...hold, feed: feed.name})));
  const all = status.feeds.reduce((sum, feed) => sum + feed.holdCount, 0);
  return shown.length > 0 && [table([
    ['Key on hold', hold => [h('span.mono.clamp', hold.key), h('small', hold.feed)], 'name'],
    ['Dead letter', hold => [letterLink(hold.id), ' ', pill(hold.state)], 'grow'],
    ['Behind it', hold => number(hold.behind), 'number'],
    ['', hold => button('End hold', () => skipHold(hold), 'small'), 'number'],
  ], shown), all > shown.length && h('p.foot', `${shown.length} of ${count(all, 'hold')}`)];
}

const total = (items, field) => items.reduce((sum, item) => sum + item[field], 0);

function onWaitQueues({feeds}) {
  const shown = feeds.flatMap(feed => feed.moved.map(group => ({...group, feed: feed.name})));
  const [listed, all] = [total(shown, 'messages'), total(feeds, 'onWaitQueues')];
  return shown.length > 0 && [table([
    ['On wait queues', group => [h('span.mono.clamp', group.key ?? group.partner ?? 'Retries'), h('small', group.feed)], 'name'],
    ['Wait for', group => h('span.clamp', group.waitsFor), 'grow'],
    ['Next try', group => group.nextTryAt ? due(group.nextTryAt) : none(), 'number.minor'],
    ['Messages', group => number(group.messages), 'number'],
  ], shown), h('p.foot', `${all > listed ? `${number(listed)} of ` : ''}${count(all, 'message')} on wait queues`)];
}

function waitingMessages(status, search) {
  const shown = status.feeds.flatMap(feed => feed.waiting.map(message => ({...message, feed: feed.name})));
  const moved = total(status.feeds, 'onWaitQueues');
  const all = total(status.feeds, 'waitingCount') - moved;
  const dead = status.matchingLetters.length > 0
    && h('p.foot', h('a', {href: lettersLink({search})}, 'Dead letters match this too'));
  if (shown.length === 0 && status.feeds.some(feed => feed.moved.length > 0)) return dead;
  if (shown.length === 0) {
    return [search
      ? empty('No waiting message matches', moved > 0
        ? `It may be among the ${number(moved)} on wait queues. Search for its whole order key, or for its partner.`
        : 'It is delivered, dead-lettered, discarded, in flight or still on its queue. The History page shows what was delivered.')
      : empty('Nothing is waiting', 'A message shows here while it waits for a retry, a partner or its turn.'), dead];
  }
  return [table([
    ['Message', m => [h('span.mono.clamp', m.key ?? m.correlationId), h('small', `${m.feed} · ${m.id}`)], 'name'],
    ['Waits for', m => [h('span.clamp', m.waitsFor), h('small.clamp', {title: m.failure}, m.failure)], 'grow'],
    ['Attempts', m => m.attempts ? `${m.attempts} of ${m.maxAttempts}` : none(), 'number.minor'],
    ['Next try', m => m.nextTryAt ? due(m.nextTryAt) : none(), 'number.minor'],
    ['Behind it', m => number(m.behind), 'number.minor'],
    ['', m => button('Skip', () => skip(m), 'small'), 'number'],
  ], shown), !search && all > shown.length && h('p.foot', `The oldest ${shown.length} of ${number(all)}${moved > 0 ? ' in memory' : ''}`), dead];
}
