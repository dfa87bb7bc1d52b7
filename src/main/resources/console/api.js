// The session is in this origin's storage and goes out as a header: see Access.java for why.

const SESSION = 'triage.session';

export const signedIn = () => localStorage.getItem(SESSION) !== null;

/** False for a viewer, from whom a page hides every control that changes something or shows a body. */
export const mayOperate = () => true;

function forget(problem) {
  localStorage.removeItem(SESSION);
  dispatchEvent(new CustomEvent('signedout', {detail: problem}));
}

/** Resolves to a sentence if the session may still be good somewhere. */
const revoke = () => call('session', {method: 'DELETE', keepalive: true}).then(() => undefined, ({status, message}) => {
  if (status === 401) return undefined;
  return status ? message : `${message} This browser has forgotten the session, but could not revoke it.`;
});

export async function signOut() {
  const revoked = revoke();
  forget();
  const problem = await revoked;
  if (problem && !signedIn()) forget(problem);
}

export async function signIn(secret) {
  const {session} = await post('session', {secret});
  // Nobody could sign out of the session that this one replaces.
  if (signedIn()) revoke();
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
      headers: {Authorization: 'Bearer ' + session, 'Content-Type': 'application/json'},
      signal: AbortSignal.timeout(path.startsWith('status') ? 10_000 : 120_000),
    });
  } catch {
    throw new Error('Triage does not answer.');
  }
  const json = await answer.json().catch(() => null);
  if (answer.ok && json !== null) return json;
  if (answer.status === 401 && path !== 'session' && session === localStorage.getItem(SESSION)) forget();
  throw Object.assign(new Error(json?.error ?? `Triage answered ${answer.status}.`), {status: answer.status});
}
