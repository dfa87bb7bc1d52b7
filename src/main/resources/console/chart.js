// The last five minutes: deliveries above the line and failed calls below it, each on its own scale,
// so that a few failures still show beside thousands of deliveries.
import {h} from './dom.js';
import {clock, number} from './parts.js';

const [LEFT, TOP, UP, DOWN, GAP] = [52, 10, 96, 56, 2];

/** The next of 1, 2, 5, 10, 20… */
function roundUp(value) {
  const unit = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return unit * [1, 2, 5, 10].find(factor => unit * factor >= value);
}

export function legend(steps) {
  const entry = (kind, name, label) => h(`div.total.${kind}`,
    h('strong', number(steps.reduce((sum, step) => sum + step[name], 0))), h('span', label));
  return h('div.totals',
    entry('good', 'delivered', 'delivered'), entry('warn', 'failed', 'failed calls'),
    entry('bad', 'deadLettered', 'dead-lettered'));
}

export function chart(steps, width) {
  const seconds = (steps[1].at - steps[0].at) / 1000;
  const slot = (width - LEFT) / steps.length;
  const base = TOP + UP;
  const most = (...names) => roundUp(Math.max(...steps.flatMap(step => names.map(name => step[name]))) / seconds);
  const [up, down] = [most('delivered'), most('failed', 'deadLettered')];
  const rule = (y, label) => [
    h('line', {x1: LEFT, x2: width, y1: y, y2: y}), h('text', {x: LEFT - 8, y: y + 4, 'text-anchor': 'end'}, label)];

  const column = (step, i) => {
    const x = LEFT + i * slot;
    const bar = (kind, value, scale, room, above) => {
      const height = value && Math.max(2, value / seconds / scale * (room - GAP));
      return value > 0 && h(`rect.${kind}`,
        {x, width: Math.max(1, slot * 0.76), y: above ? base - GAP - height : base + GAP, height, rx: 1});
    };
    return h('g',
      h('title', `${clock(step.at)}: ${number(step.delivered)} delivered, ${number(step.failed)} failed calls, `
        + `${number(step.deadLettered)} dead-lettered`),
      h('rect.slot', {x, width: slot, y: TOP, height: UP + DOWN}),
      bar('good', step.delivered, up, UP, true),
      bar('warn', step.failed, down, DOWN), bar('bad', step.deadLettered, down, DOWN));
  };

  const minutes = width < 500 ? [5, 0] : [5, 4, 3, 2, 1, 0];
  const height = base + DOWN + 24;
  return h('svg.chart',
    {width, height, viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': 'Deliveries and failures over the last five minutes'},
    rule(TOP, `${number(up)}/s`), rule(base, '0'), rule(base + DOWN, `${number(down)}/s`),
    minutes.map(m => h('text',
      {x: width - (width - LEFT) * m / 5, y: base + DOWN + 19, 'text-anchor': m === 5 ? 'start' : m ? 'middle' : 'end'},
      m ? `${m} min ago` : 'now')),
    steps.map(column),
    steps.every(step => step.delivered + step.failed + step.deadLettered === 0)
      && h('text.idle', {x: (LEFT + width) / 2, y: TOP + UP / 2 + 5, 'text-anchor': 'middle'}, 'No traffic'));
}
