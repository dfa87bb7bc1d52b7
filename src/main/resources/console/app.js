// Picks the page from the address, and keeps it fresh.
// A page is a function of the address's parameters that returns {element, refresh(status)}.
// It may also have `asks`, the query for that status.
import {caller, get, hasSession, identify, signedIn, signIn, signOut} from './api.js';
import {auditPage} from './audit.js';
import {h, update} from './dom.js';
import {historyPage, messagePage} from './history.js';
import {refreshJobs} from './jobs.js';
import {letterPage} from './letter.js';
import {lettersPage} from './letters.js';
import {overviewPage} from './overview.js';
import {button, number} from './parts.js';
import {address, arrive} from './place.js';
import {signInPage} from './signin.js';

const PAGES = new Map([['/letters', lettersPage], ['/letter', letterPage], ['/audit', auditPage],
  ['/history', historyPage], ['/message', messagePage]]);
const byId = id => document.getElementById(id);
const user = () => caller() ?? signedIn();

let path;
let page;
let filled;
let shownTo;
let status;
let timer;
let turn = 0;

async function navigate(problem) {
  if (location.hash.startsWith('#code=')) {
    const code = location.hash.slice('#code='.length);
    history.replaceState(null, '', '#/');
    problem = await signIn(code).catch(({status, message}) =>
      status === 401 ? 'That link has been used, or is too old.' : message);
  }
  await identify();
  const {path: where, parameters} = address();
  const scrolled = arrive();
  path = PAGES.has(where) ? where : '/';
  shownTo = user();
  page = signedIn()
    ? (PAGES.get(path) ?? overviewPage)(parameters)
    : signInPage(problem, () => navigate());
  document.querySelectorAll('dialog').forEach(dialog => {
    dialog.close();
    dialog.remove(); // A hidden tab gets no close event until it is shown.
  });
  document.querySelector('main').replaceChildren(page.element);
  scrollTo(0, 0);
  const shown = page;
  await refresh();
  if (page === shown && scrolled > 0) scrollTo(0, scrolled);
}

async function refresh() {
  await identify();
  // Another tab has signed in or out.
  if (user() !== shownTo) return navigate();
  clearTimeout(timer);
  const mine = ++turn;
  if (!signedIn()) {
    ['nav', 'session', 'offline', 'jobs', 'toast'].forEach(id => update(byId(id)));
    status = undefined;
    document.title = 'Triage';
    return;
  }
  let problem;
  let busy = false;
  try {
    status = await get('status', page.asks ?? {limit: '0'});
    if (mine === turn) {
      showFrame(true);
      const shown = page;
      [busy] = await Promise.all([refreshJobs(status), shown.refresh(status).then(() => filled = shown)]);
    }
  } catch (error) {
    problem = error.message;
  }
  if (mine === turn) {
    showFrame(!problem);
    const effect = filled === page ? 'What you see may be out of date.' : 'This page could not be loaded.';
    update(byId('offline'), problem && `${problem} ${effect} Trying again…`);
    timer = setTimeout(refresh, document.hidden ? 15_000 : busy ? 500 : 2000);
  }
}

function showFrame(live) {
  const letters = Object.values(status?.deadLetters ?? {}).reduce((sum, n) => sum + n, 0);
  const link = (to, current, ...label) => h('a', {href: '#' + to, 'aria-current': current && 'page'}, label);
  update(byId('nav'),
    link('/', path === '/', 'Overview'),
    link('/history', path === '/history' || path === '/message', 'History'),
    link('/letters', path.startsWith('/letter'), 'Dead letters', letters > 0 && h('span.badge', number(letters))),
    link('/audit', path === '/audit', 'Audit trail'));
  update(byId('session'),
    h(live ? 'span.live' : 'span.live.lost', live ? 'Live' : 'Out of date'),
    caller() && h('span.user', h('span', caller().name || 'Instance token'), h('small', caller().role)),
    hasSession() && button('Sign out', signOut, 'quiet'));
  document.title = status?.alerts.length ? `(${status.alerts.length}) Triage` : 'Triage';
}

addEventListener('hashchange', () => navigate());
addEventListener('signedout', ({detail}) => navigate(detail));
addEventListener('storage', refresh);
addEventListener('refresh', refresh);
document.addEventListener('visibilitychange', refresh);
navigate();
