// Edits of bodies that have not been sent. They outlast their dialog, a reload and a session that expires.

const PREFIX = 'triage.draft.';

/** For a text that does not fit in the tab's storage. */
const large = new Map();

export const draftOf = id => large.get(id) ?? sessionStorage.getItem(PREFIX + id);

export function keepDraft(id, text) {
  dropDraft(id);
  try {
    sessionStorage.setItem(PREFIX + id, text);
  } catch {
    large.set(id, text);
  }
}

export function dropDraft(id) {
  large.delete(id);
  sessionStorage.removeItem(PREFIX + id);
}

export function dropDrafts() {
  large.clear();
  Object.keys(sessionStorage).filter(key => key.startsWith(PREFIX)).forEach(key => sessionStorage.removeItem(key));
}
