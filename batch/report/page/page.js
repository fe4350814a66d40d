// page.js: fills the sections of page.html from the report's JSON.

const STATUSES = ['optimized', 'cached', 'fallback', 'invalid', 'unsupported', 'failed'];
const METRICS = {
  bytes_out: 'Bytes', instructions_out: 'Instructions', compressed_bytes: 'Compressed', arithmetic: 'Arithmetic',
  memory: 'Memory', texture: 'Texture', branch: 'Branch', blocks: 'Blocks', loops: 'Loops', functions: 'Functions',
  registers: 'Registers',
};
const ABBREVIATIONS = {
  instructions_out: 'Instrs', compressed_bytes: 'zlib', arithmetic: 'Arith', functions: 'Funcs', registers: 'Regs',
};
const CAUSES = {
  input: 'input changed', flags: 'flags changed', spvmill: 'spvmill changed', new: 'new', removed: 'removed',
  other: 'other',
};

const field = (name) => (record) => record[name];
const sizeChange = numberColumn('Change', (record) => change(record.bytes_in, record.bytes_out), toned);
const changeColumns = [
  numberColumn('Before', field('before')),
  numberColumn('After', field('after')),
  numberColumn('Change', (record) => change(record.before, record.after), toned),
];
const pathColumn = textColumn('Shader', field('path'), pathText);
const statusColumn = textColumn('Status', field('status'), (status) =>
  make('span', {className: STATUSES.indexOf(status) > 1 ? 'bad' : 'muted'}, status));

function card(title, figure, note, ...beside) {
  return make('div', {className: 'card'}, make('p', {className: 'muted'}, title), make('strong', {}, figure), ...beside,
    make('p', {className: 'muted'}, note));
}

function drawHeader(report) {
  const {totals, pipelines} = report, flags = [...new Set(pipelines.map(field('flags')))];
  const statuses = STATUSES.filter((status) => totals[status] > 0).map((status) => `${count(totals[status])} ${status}`);

  document.title = `${runName(report)} \u2013 spvmill report`;
  byId('title').append(runName(report));
  byId('about').append([
    report.out, report.shard_count > 1 && `shard ${report.shard}/${report.shard_count}`,
    flags.length > 1 ? `${count(flags.length)} sets of flags` : flags[0], date(report.started),
  ].filter(Boolean).join('  \u00b7  '));
  byId('cards').append(
    card('Output size', size(totals.bytes_out), `from ${size(totals.bytes_in)}`,
      toned(change(totals.bytes_in, totals.bytes_out))),
    card('Instructions', count(totals.instructions_out), `from ${count(totals.instructions_in)}`,
      toned(change(totals.instructions_in, totals.instructions_out))),
    card('Shaders', count(totals.shaders), statuses.join(', ')),
    card('Time', duration(report.seconds),
      plural(totals.cache_hits, 'cache hit') + (totals.cache_hits > 0 ? ` saved ${duration(totals.seconds_saved)}` : '')));
}

function drawShifts(place, title, shifts, names) {
  const rows = Object.entries(shifts).map(([name, shift]) => ({name: names[name], ...shift}));

  if (rows.length > 0)
    new Table(place, rows, [textColumn(title, field('name')), ...changeColumns,
      numberColumn('Helped', field('helped')), numberColumn('Hurt', field('hurt'))], {pageSize: rows.length});
}

function drawComparison(against, changes) {
  const outcome = textColumn('Outcome', field('outcome')), why = textColumn('Cause', (record) => CAUSES[record.cause]);
  const total = (name) => count(changes.filter((record) => record.outcome === name).length);
  const spread = (name) => {
    const {median, most} = against.spread[name];
    return median === null ? '' : `median ${percent(median)}, at most ${percent(most)}`;
  };

  byId('comparison').hidden = false;
  byId('comparison-title').append(`Against r${runName(against).slice(1)}, by ${METRICS[against.metric].toLowerCase()}`);
  byId('outcomes').append(
    card('Helped', total('helped'), spread('helped')), card('Hurt', total('hurt'), spread('hurt')),
    card('Lost', total('lost'), 'no longer have an output'), card('Gained', total('gained'), 'had no output before'));
  drawShifts(byId('shifts'), 'In both runs', against.metrics, METRICS);
  drawShifts(byId('causes'), 'By cause', against.causes, CAUSES);
  if (changes.length > 0)
    new Table(byId('changes'), changes, [pathColumn, outcome, why, ...changeColumns],
      {filtered: true, choices: [outcome, why]});
}

function drawShaders(shaders) {
  const stage = textColumn('Stage', field('stage')), bytes = numberColumn('Size', field('bytes_out'), (n) => size(n));
  const metrics = Object.entries(METRICS).slice(1).map(([name, title]) => numberColumn(ABBREVIATIONS[name] ?? title, field(name),
    (value, shader) => (value === null && shader.bytes_out !== null ? make('span', {title: 'unavailable'}, 'n/a') : count(value))));
  const time = numberColumn('Time', (shader) => shader.nanoseconds && shader.nanoseconds / 1e9, duration);
  const table = new Table(byId('shaders'), shaders,
    [pathColumn, statusColumn, stage, bytes, sizeChange, time, ...metrics],
    {pageSize: 20, filtered: true, choices: [statusColumn, stage]});

  table.sort(bytes);
  return table;
}

/** A path that unfolds to the children that `details` makes, when it is first opened. */
function unfolding(path, details) {
  const element = make('details', {}, make('summary', {}, pathText(path)));
  element.addEventListener('toggle', () => element.append(...details()), {once: true});
  return element;
}

function failureDetails({messages, reproducer}) {
  const parts = [make('pre', {}, messages ?? '')];

  if (reproducer)
    parts.push(make('p', {className: 'muted'}, `Item ${reproducer.id} of the queue: ` +
      (reproducer.reduced_bytes === null ? reproducer.state : `reduced to ${size(reproducer.reduced_bytes)}`)));
  if (reproducer?.assembly) parts.push(make('pre', {}, reproducer.assembly));
  return parts;
}

/** The rule's id ends the first line of a diagnostic. */
const firstRule = (failure) => /\[([^\s[\]]+)\]$/m.exec(failure.messages ?? '')?.[1] ?? null;

function drawList(id, rows, columns, options) {
  if (rows.length > 0) new Table(byId(id), rows, columns, options);
  else byId(id).append(make('p', {className: 'muted'}, 'None.'));
}

function drawLists({stages, rules, duplicates, failures}) {
  const bytes = (title, get) => numberColumn(title, get, (n) => size(n)), rule = textColumn('Rule', firstRule);

  drawList('stages', stages, [textColumn('Stage', field('name')), numberColumn('Shaders', field('shaders')),
    bytes('Before', field('bytes_in')), bytes('After', field('bytes_out')), sizeChange], {pageSize: 8});
  drawList('rules', rules, [textColumn('Rule', field('name')), numberColumn('Hits', field('hits')),
    numberColumn('Modules', field('modules_changed'))]);
  drawList('duplicates', duplicates, [
    textColumn('Shaders', (same) => same.paths[0],
      (path, same) => unfolding(path, () => [make('pre', {}, same.paths.join('\n'))])),
    numberColumn('Copies', (same) => same.paths.length),
    bytes('To spare', (same) => (same.paths.length - 1) * same.bytes_out)]);
  drawList('failures', failures, [
    textColumn('Shader', field('path'), (path, failure) => unfolding(path, () => failureDetails(failure))),
    statusColumn, rule], {filtered: true, choices: [statusColumn, rule]});
}

function drawPage(report) {
  const shaders = records(report.shaders), trend = records(report.trend);

  drawHeader(report);
  if (report.against) drawComparison(report.against, records(report.changes));
  drawPasses(byId('passes'), report.passes);
  drawLists(report);
  byId('sizes').hidden = report.totals.bytes_out === 0;

  const table = drawShaders(shaders);
  const treemap = new Treemap(byId('treemap'), byId('trail'), shaders, (path) => table.filter(path));
  const drawToFit = () => {
    treemap.draw();
    drawTrend(byId('trend'), trend);
  };
  drawToFit();
  addEventListener('resize', drawToFit);
}

drawPage(JSON.parse(byId('data').textContent));
