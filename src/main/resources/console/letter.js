import {discard, editAndReplay, replay} from './actions.js';
import {get} from './api.js';
import {h, update} from './dom.js';
import {button, card, clock, count, date, empty, lettersLink, pill, prose, route, span, tone} from './parts.js';

export function letterPage({id = ''}) {
  const element = h('div.stack');
  const path = 'dlq/letters/' + encodeURIComponent(id);
  let whole;

  async function refresh() {
    const back = h('a.back', {href: '#/letters'}, '← Dead letters');
    try {
      const letter = await get(path);
      update(element, show(back, whole?.replays === letter.replays ? {...whole, state: letter.state} : letter));
    } catch (error) {
      update(element, back, h('section.card', empty('This dead letter cannot be shown', error.message)));
    }
  }

  async function loadWhole({target}) {
    target.disabled = true;
    whole = await get(path, {whole: 'true'}).catch(() => undefined);
    await refresh();
  }

  function show(back, letter) {
    const selection = {ids: [letter.id]};
    const editable = !letter.body.binary && ['text', 'bytes', 'empty'].includes(letter.body.type);
    return [
      h('div', back, h('div.page-head',
        h('div', h('h1', h('span.mono', letter.id), ' ', pill(letter.state === 'open' ? letter.reason : letter.state)),
          h('p', prose(letter.why))),
        letter.state === 'open' && h('div.actions',
          button('Discard…', () => discard(selection)),
          editable && button('Edit and replay…', () => editAndReplay(letter)),
          button('Replay…', () => replay(selection), 'primary')))),
      letter.warnings.map(warning => h('p.notice', warning)),
      h('div.detail',
        h('div.stack',
          card(letter.reply ? 'The partner’s response' : 'The error', h('pre', letter.reply || letter.error || letter.why)),
          letter.request && card('The request as sent', h('pre', letter.request)),
          card('The original message', body(letter.body, loadWhole), facts(Object.entries(letter.properties))),
          letter.edits.map(edit => card(`Before ${edit.who} edited it, ${date(edit.at)}`, body(edit.replaced)))),
        h('div.stack',
          card('Attempts', timeline(letter)),
          card('Details', facts([
            ['Route', route(letter)],
            ['Bucket', letter.bucket],
            ['Key', letter.key],
            ['Correlation id', letter.correlationId],
            ['From queue', letter.source],
            ['Kept on', letter.queue],
            ['Destination', letter.destination],
            ['Step', letter.step],
            ['Reply to', letter.replyTo],
            ['Group', h('a', {href: lettersLink({group: letter.group})}, 'Similar dead letters')],
          ].filter(([, value]) => value))))),
    ];
  }

  return {element, refresh};
}

function body({type, size, binary, text, whole}, loadWhole) {
  return [
    text && h('pre', binary ? hex(text) : text),
    h('p.foot', `JMS ${type} message · ${count(size, 'byte')}`, binary && ' · binary, shown in hexadecimal',
      (binary ? size > HEX_BYTES : !whole) && ' · only its start ',
      !binary && !whole && loadWhole && button('Show all', loadWhole, 'small')),
  ];
}

const HEX_BYTES = 512;

function hex(base64) {
  const bytes = [...atob(base64).slice(0, HEX_BYTES)].map(c => c.charCodeAt(0).toString(16).padStart(2, '0'));
  return bytes.map((byte, i) => byte + (i % 16 === 15 ? '\n' : ' ')).join('');
}

const facts = pairs => pairs.length > 0 && h('dl', pairs.map(([name, value]) => [h('dt', name), h('dd', value)]));

function timeline({history, deadAt, reason}) {
  let nth = 0;
  return h('ol.timeline',
    history.map((attempt, i) => {
      const newReplay = attempt.replay !== (history[i - 1]?.replay ?? 0);
      nth = newReplay ? 1 : nth + 1;
      return [
        newReplay && h('li.plain', h('div', h('strong', `Replay ${attempt.replay}`))),
        h(`li.${tone(attempt.bucket)}`,
          h('div', h('strong', `Attempt ${nth}`), h('time', {title: date(attempt.at)}, clock(attempt.at))),
          h('p.clamp', {title: attempt.error}, attempt.error),
          h('small', `${attempt.bucket} · ${attempt.millis < 0 ? 'interrupted' : `took ${span(attempt.millis)}`}`,
            attempt.waitMillis > 0 && ` · then waited ${span(attempt.waitMillis)}`)),
      ];
    }),
    h('li.end', h('div', h('strong', 'Dead-lettered')), h('small', reason.replace('-', ' '), deadAt && ` · ${date(deadAt)}`)));
}
