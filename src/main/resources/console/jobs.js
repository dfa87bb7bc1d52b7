// Replays and discards that are running, those whose end this page saw, and those that a restart cut short.
import {withoutFlags} from './advice.js';
import {get, mayOperate, post, signedIn} from './api.js';
import {claimedName, toast} from './dialog.js';
import {h, update} from './dom.js';
import {ago, button, number, prose, tone} from './parts.js';

const DISMISSED = 'triage.dismissed';
const WEEK = 7 * 86_400_000;

const watched = new Set();
const whenSent = new Map();

const dismissed = () => localStorage.getItem(DISMISSED)?.split(' ') ?? [];

/** `sent` is called if the job sends anything back. */
export function watch(job, sent) {
  watched.clear();
  watched.add(job.id);
  whenSent.set(job.id, sent);
}

/** Returns whether any is running. */
export async function refreshJobs({ledgerProblem}) {
  // The answer would wait for the ledger, and hold up the page.
  if (ledgerProblem && watched.size === 0) return false;
  const jobs = await get('dlq/jobs');
  if (!signedIn()) return false;
  const running = jobs.filter(job => job.state === 'running');
  running.forEach(job => watched.add(job.id));
  for (const {id} of jobs.filter(job => job.counts.replayed > 0)) {
    whenSent.get(id)?.();
    whenSent.delete(id);
  }
  const cutShort = jobs.filter(({id, state, startedAt}) =>
    state === 'interrupted' && Date.now() - startedAt < WEEK && !dismissed().includes(id)).slice(0, 2);
  update(document.getElementById('jobs'), jobs.filter(job => watched.has(job.id) || cutShort.includes(job)).map(show));
  return running.length > 0;
}

function show({id, action, subject, who, startedAt, state, message, counts}) {
  const running = state === 'running';
  const refresh = () => dispatchEvent(new Event('refresh'));
  const cancel = () => post(`dlq/jobs/${id}/cancel`, {}, {who: claimedName()})
    .then(refresh, ({message}) => toast(`Cancelling failed. ${message}`));
  const dismiss = () => {
    watched.delete(id);
    localStorage.setItem(DISMISSED, [id, ...dismissed()].slice(0, 50).join(' '));
    refresh();
  };
  const moved = counts.replayed + counts.discarded;
  const outcomes = ['delivered', 'failed', 'superseded', 'returned'].filter(name => counts[name] > 0)
    .map(name => ` · ${number(counts[name])} ${name}`);
  return h(`section.job.${state === 'interrupted' ? 'warn' : tone(state)}`, {'data-state': state, 'data-key': id},
    h('div', h('strong', `${action[0].toUpperCase()}${action.slice(1)} ${running ? `by ${who}` : state}`),
      running ? mayOperate() && button('Cancel', cancel, 'small') : button('Dismiss', dismiss, 'small')),
    h('small.clamp', mayOperate() && withoutFlags(subject),
      state === 'interrupted' && [` · begun by ${who} `, ago(startedAt)]),
    (running || !mayOperate()) && counts.selected > 0 && [
      h('progress', {value: moved, max: counts.selected}),
      h('p', `${number(moved)} of ${number(counts.selected)}`, outcomes),
    ],
    mayOperate() && h(running ? 'small' : 'p', prose(message)));
}
