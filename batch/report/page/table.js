// table.js: tables that sort and filter. Only one page of rows is ever in the document.

/** A column: `get` gives what a record is sorted by, or null, and `show` gives its cell. */
function numberColumn(title, get, show = count) {
  return {title, get, show, isText: false};
}

function textColumn(title, get, show = (text) => text ?? NONE) {
  return {title, get, show, isText: true};
}

class Table {
  /** The filter searches the first column. `choices` are columns to filter by their value. */
  constructor(place, rows, columns, {pageSize = 10, filtered = false, choices = []} = {}) {
    Object.assign(this, {rows, columns, pageSize, sorted: rows, matches: rows, page: 0});
    this.heads = columns.map((column) =>
      make('th', {scope: 'col', className: column.isText ? 'text' : ''},
        make('button', {onclick: () => this.sort(column)}, column.title)));
    this.body = make('tbody');
    this.search = make('input', {type: 'search', placeholder: 'Filter by path', ariaLabel: 'Filter by path',
      oninput: () => this.filter()});
    this.menus = choices.map((column) => ({column, select: this.menu(column)}));
    this.range = make('span', {className: 'muted range'});
    this.back = make('button', {onclick: () => this.turn(-1)}, 'Previous');
    this.forward = make('button', {onclick: () => this.turn(1)}, 'Next');

    if (filtered)
      place.append(make('div', {className: 'bar'}, this.search, ...this.menus.map((menu) => menu.select), make('span')));
    place.append(make('div', {className: 'scroll'},
      make('table', {}, make('thead', {}, make('tr', {}, ...this.heads)), this.body)));
    if (filtered || rows.length > pageSize)
      place.append(make('div', {className: 'bar pager'}, this.range, make('span', {}, this.back, this.forward)));
    this.draw();
  }

  menu(column) {
    const values = [...new Set(this.rows.map(column.get))].filter((value) => value !== null).sort();
    return make('select', {ariaLabel: column.title, onchange: () => this.filter()},
      make('option', {value: ''}, `Any ${column.title.toLowerCase()}`),
      ...values.map((value) => make('option', {value}, value)));
  }

  /** Numbers start with the greatest, and a second call reverses. What is unknown comes last. */
  sort(column) {
    this.ascending = column === this.sortedBy ? !this.ascending : column.isText;
    this.sortedBy = column;
    const sign = this.ascending ? 1 : -1;
    const keys = this.rows.map(column.get);
    const known = [], unknown = [];
    keys.forEach((key, n) => (key === null ? unknown : known).push(n));
    known.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0));
    this.sorted = known.concat(unknown).map((n) => this.rows[n]);
    this.heads.forEach((head, n) => {
      head.ariaSort = this.columns[n] !== column ? null : this.ascending ? 'ascending' : 'descending';
    });
    this.filter();
  }

  filter(text = this.search.value) {
    const wanted = text.toLowerCase();
    const chosen = this.menus.filter((menu) => menu.select.value).map((menu) => [menu.column.get, menu.select.value]);
    const name = this.columns[0].get;

    if (this.search.value !== text) this.search.value = text;
    this.matches = this.sorted.filter((row) =>
      (!wanted || name(row).toLowerCase().includes(wanted)) && chosen.every(([get, value]) => get(row) === value));
    this.page = 0;
    this.draw();
  }

  turn(pages) {
    this.page += pages;
    this.draw();
  }

  draw() {
    const first = this.page * this.pageSize, total = this.matches.length;
    const shown = this.matches.slice(first, first + this.pageSize);

    this.body.replaceChildren(...shown.map((row) =>
      make('tr', {}, ...this.columns.map((column) =>
        make('td', {className: column.isText ? 'text' : ''}, column.show(column.get(row), row))))));
    this.range.textContent =
      total > 0 ? `${count(first + 1)}\u2013${count(first + shown.length)} of ${count(total)}` : 'Nothing matches';
    this.back.disabled = first === 0;
    this.forward.disabled = first + shown.length >= total;
  }
}
