// charts.js: each pass's time beside its gain, and the size of the output from run to run.

/** A bar between two fractions of its cell's width. */
function track(className, from, to) {
  const bar = make('i');
  Object.assign(bar.style, {marginLeft: `${from * 100}%`, width: `${(to - from) * 100}%`});
  return make('td', {className: `track ${className}`}, bar);
}

function drawPasses(place, passes) {
  const gains = passes.map((pass) => pass.instructions_removed);
  const slowest = Math.max(...passes.map((pass) => pass.seconds)) || 1;
  const lowest = Math.min(0, ...gains), span = Math.max(0, ...gains) - lowest || 1;
  const at = (gain) => (gain - lowest) / span;
  const head = (title, colSpan) => make('th', {className: 'text', colSpan}, title);
  const rows = passes.map(({name, seconds, modules_changed: changed, instructions_removed: gain}) =>
    make('tr', {title: `${name} changed ${plural(changed, 'module')}`},
      make('td', {className: 'text'}, name),
      make('td', {}, duration(seconds)), track('time', 0, seconds / slowest),
      make('td', {}, count(gain)), track(gain < 0 ? 'bad' : 'good', at(Math.min(gain, 0)), at(Math.max(gain, 0)))));

  place.append(make('div', {className: 'scroll'}, make('table', {},
    make('thead', {}, make('tr', {}, head('Pass', 1), head('Time', 2), head('Instructions removed', 2))),
    make('tbody', {}, ...rows))));
}

function shape(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

/** Round values, evenly spaced, that take in `least` to `most`. */
function ticks(least, most) {
  const rough = Math.max((most - least) / 3, most / 100, 1), power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(least / step), last = Math.max(Math.ceil(most / step), first + 1);
  return Array.from({length: last - first + 1}, (_, n) => (first + n) * step);
}

function drawTrend(place, runs) {
  const width = place.clientWidth, height = 170, left = 64, right = width - 8, top = 6, bottom = height - 24;
  const sizes = runs.map((run) => run.bytes_out), levels = ticks(Math.min(...sizes), Math.max(...sizes));
  const x = (n) => left + ((right - left) * (n + 0.5)) / runs.length;
  const y = (bytes) => bottom - ((bottom - top) * (bytes - levels[0])) / (levels.at(-1) - levels[0]);
  const digits = new Set(levels.map((level) => size(level))).size < levels.length ? 2 : 1;
  const stride = Math.ceil(runs.length / (width / 70));
  const chart = shape('svg', {width, height, role: 'img', 'aria-label': 'Output size over runs'});

  for (const level of levels)
    chart.append(shape('line', {x1: left, x2: right, y1: y(level), y2: y(level)}),
      shape('text', {x: left - 8, y: y(level) + 4, 'text-anchor': 'end'}, size(level, digits)));
  chart.append(shape('polyline', {points: sizes.map((bytes, n) => `${x(n)},${y(bytes)}`).join(' ')}));
  runs.forEach((run, n) => {
    const about = `${runName(run)}, ${date(run.started)}\n${size(run.bytes_out)} in ${plural(run.total, 'shader')}`;
    chart.append(shape('circle', {cx: x(n), cy: y(run.bytes_out), r: runs.length > 40 ? 2 : 3,
      class: run.complete ? '' : 'interrupted'}, shape('title', {}, about)));
    if ((runs.length - 1 - n) % stride === 0)
      chart.append(shape('text', {x: x(n), y: height - 4, 'text-anchor': 'middle'}, `run ${run.run}`));
  });
  place.replaceChildren(chart);
}
