// The session is in this origin's storage and goes out as a header: see Access.java for why.

import {dropDrafts} from './drafts.js';

const SESSION = 'triage.session';

let me;
let asked = {};

export const hasSession = () => localStorage.getItem(SESSION) !== null;

/** With a session, or behind a proxy that adds a token. */
export const signedIn = () => hasSession() || (me !== undefined && asked.session === null);

/** {name, role, verifiedBy}, once `identify` has found out. */
export const caller = () => me;

/** False for a viewer, from whom a page hides every control that changes something or shows a body. */
export const mayOperate = () => me?.role === 'operator';

/** Asks who is signed in: once for each session, or until Triage answers. */
export function identify() {
  const session = localStorage.getItem(SESSION);
  if (session !== asked.session) {
    const mine = asked = {session};
    me = undefined;
    mine.answer = get('session').then(
      found => { if (asked === mine) me = found; },
      ({status}) => { if (asked === mine && status !== 401) asked = {}; });
  }
  return asked.answer;
}

function forget(problem) {
  localStorage.removeItem(SESSION);
  me = undefined;
  dispatchEvent(new CustomEvent('signedout', {detail: problem}));
}

/** Resolves to a sentence if the session may still be good somewhere. */
const revoke = () => call('session', {method: 'DELETE', keepalive: true}).then(() => undefined, ({status, message}) => {
  if (status === 401) return undefined;
  return status ? message : `${message} This browser has forgotten the session, but could not revoke it.`;
});

export async function signOut() {
  const revoked = revoke();
  dropDrafts();
  forget();
  const problem = await revoked;
  if (problem && !signedIn()) forget(problem);
}

export async function signIn(secret) {
  const {session} = await post('session', {secret});
  // Nobody could sign out of the session that this one replaces.
  if (hasSession()) revoke();
  localStorage.setItem(SESSION, session);
}

/** A query string of the values that are not empty. */
export function query(values) {
  const text = new URLSearchParams(Object.entries(values).filter(([, value]) => value)).toString();
  return text && '?' + text;
}

export const get = (path, values = {}) => call(path + query(values), {});

export const post = (path, body, actor = {}) =>
  call(path + query(actor), {method: 'POST', body: JSON.stringify(body)});

async function call(path, request) {
  const session = localStorage.getItem(SESSION);
  let answer;
  try {
    answer = await fetch('api/' + path, {
      ...request,
      // With no session, the header is left to a proxy's own login.
      headers: {...session && {Authorization: 'Bearer ' + session}, 'Content-Type': 'application/json'},
      signal: AbortSignal.timeout(/^(status|session)/.test(path) ? 10_000 : 120_000),
    });
  } catch {
    throw new Error('Triage does not answer.');
  }
  const json = await answer.json().catch(() => null);
  if (answer.ok && json !== null) return json;
  if (answer.ok) throw new Error('Triage’s answer could not be read.');
  if (answer.status === 401 && path !== 'session' && session === localStorage.getItem(SESSION) && signedIn()) forget();
  throw Object.assign(new Error(json?.error ?? `Triage answered ${answer.status}.`), {status: answer.status});
}
