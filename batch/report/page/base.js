// base.js: makes elements, and words figures. A string only ever becomes a text node.
'use strict';

const byId = (id) => document.getElementById(id);

/** An element with these properties and children. */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Objects from a list whose first entry names the columns. */
function records([names, ...rows]) {
  return rows.map((row) => {
    const record = {};
    names.forEach((name, column) => (record[name] = row[column]));
    return record;
  });
}

const NONE = '\u2013';
const wholeNumbers = new Intl.NumberFormat('en');

function count(number) {
  return number === null ? NONE : wholeNumbers.format(number).replace('-', '\u2212');
}

function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
}

function scaled(amount, units, digits) {
  let unit = 0;
  for (; amount >= 999.95 && unit + 1 < units.length; unit++) amount /= 1000;
  return `${amount.toFixed(unit > 0 ? digits : 0)} ${units[unit]}`;
}

function size(bytes, digits = 1) {
  return bytes === null ? NONE : scaled(bytes, ['B', 'kB', 'MB', 'GB', 'TB'], digits);
}

function duration(seconds) {
  return seconds === null ? NONE : scaled(seconds * 1e6, ['\u00b5s', 'ms', 's'], 1);
}

function date(seconds) {
  return new Date(seconds * 1000).toLocaleString(undefined, {dateStyle: 'medium', timeStyle: 'short'});
}

/** In percent; null if either is unknown, and infinite for growth from 0. */
function change(before, after) {
  if (before === null || after === null) return null;
  return before === after ? 0 : ((after - before) * 100) / before;
}

function percent(number) {
  if (!Number.isFinite(number)) return NONE;
  const magnitude = Math.abs(number);
  return number === 0 ? '0%' : `${number < 0 ? '\u2212' : '+'}${magnitude.toFixed(magnitude < 1 ? 2 : 1)}%`;
}

/** On one line: where there is no room, the folder is cut short before the name is. */
function pathText(path) {
  const cut = path.lastIndexOf('/') + 1;
  return make('span', {className: 'path', title: path},
    make('span', {className: 'muted'}, path.slice(0, cut)), make('span', {}, path.slice(cut)));
}

/** Less is better, in every metric. */
function toned(number) {
  return make('span', {className: number < 0 ? 'good' : number > 0 ? 'bad' : 'muted'}, percent(number));
}

function runName({run, label, complete}) {
  return `Run ${run}${label === null ? '' : ` \u00b7 ${label}`}${complete ? '' : ' (interrupted)'}`;
}
