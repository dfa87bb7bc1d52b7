// Pause, resume and skip. Each asks first, and takes a name and a note for the audit trail.
import {post} from './api.js';
import {dialog, target, toast} from './dialog.js';
import {h} from './dom.js';

function act(verb, path, subject, words, body, facts) {
  const {choice, offer} = dialog(`${verb} ${subject}?`, facts && target(facts), h('p', words));
  offer(choice(verb, 'primary', async actor => toast((await post(path, body, actor)).message)));
}

export const pause = (kind, name) => act('Pause', 'pause', `the ${kind} ${name}`,
  'Its messages wait on their queues and spend no attempts. The pause survives a restart.', {name: `${kind}:${name}`});

export const resume = (kind, name) =>
  act('Resume', 'resume', `the ${kind} ${name}`, 'Its messages are delivered again.', {name: `${kind}:${name}`});

export const skip = ({id, feed, key, correlationId}) => act('Skip', 'skip', key ?? id,
  'It becomes a dead letter, which you can replay, and later messages of its key go ahead.', {id},
  [['Message', id], ['Feed', feed], ['Key', key], ['Correlation id', correlationId]]);

export const skipHold = ({id, feed, key}) => act('End hold', 'skip', key ? `on ${key}` : `on the feed ${feed}`,
  'The dead letter stays, and the messages behind it go ahead. Replaying it will then need Force.', {id},
  [['Dead letter', id], ['Feed', feed], ['Key', key]]);
