// Replays and discards that are running, and those whose end this page saw.
import {get, post, signedIn} from './api.js';
import {h, update} from './dom.js';
import {button, number, tone} from './parts.js';

const watched = new Set();

export function watch(job) {
  watched.clear();
  watched.add(job.id);
}

/** Returns whether any is running. */
export async function refreshJobs() {
  const jobs = await get('dlq/jobs');
  if (!signedIn()) return false;
  const running = jobs.filter(job => job.state === 'running');
  running.forEach(job => watched.add(job.id));
  update(document.getElementById('jobs'), jobs.filter(job => watched.has(job.id)).map(show));
  return running.length > 0;
}

function show({id, action, who, state, message, counts}) {
  const running = state === 'running';
  const refresh = () => dispatchEvent(new Event('refresh'));
  const cancel = () => post(`dlq/jobs/${id}/cancel`, {}).then(refresh, refresh);
  const dismiss = () => {
    watched.delete(id);
    refresh();
  };
  const moved = counts.replayed + counts.discarded;
  const outcomes = ['delivered', 'failed', 'superseded', 'returned'].filter(name => counts[name] > 0)
    .map(name => ` · ${number(counts[name])} ${name}`);
  return h(`section.job.${tone(state)}`, {'data-state': state},
    h('div', h('strong', `${action[0].toUpperCase()}${action.slice(1)} ${running ? `by ${who}` : state}`),
      running ? button('Cancel', cancel, 'small') : button('Dismiss', dismiss, 'small')),
    running && counts.selected > 0 && [
      h('progress', {value: moved, max: counts.selected}),
      h('p', `${number(moved)} of ${number(counts.selected)}`, outcomes),
    ],
    h(running ? 'small' : 'p', message));
}
