// treemap.js: the outputs as nested rectangles, whose area is size and whose shade is the saving.

const LEAST_TILE_AREA = 200; // in square pixels; smaller ones are drawn as one
const FOLDER_HEAD = 21;

function folderNode(name, parent) {
  const path = parent ? `${parent.path}${name}/` : '';
  return {name, path, parent, before: 0, after: 0, shaders: 0, children: [], folders: new Map()};
}

function folderTree(shaders) {
  const root = folderNode('all', null);

  for (const {path, bytes_in: before, bytes_out: after} of shaders) {
    if (!after) continue;
    const names = path.split('/'), leaf = {name: names.pop(), path, before, after, shaders: 1};
    let folder = root;
    for (const name of names) {
      if (!folder.folders.has(name)) {
        folder.folders.set(name, folderNode(name, folder));
        folder.children.push(folder.folders.get(name));
      }
      folder = folder.folders.get(name);
    }
    folder.children.push(leaf);
    for (; folder; folder = folder.parent) addTo(folder, leaf);
  }
  return root;
}

function addTo(sum, node) {
  sum.before += node.before;
  sum.after += node.after;
  sum.shaders += node.shaders;
}

/** A folder's children, largest first, with those too small to see joined at the end. */
function visibleChildren(folder, area) {
  const least = (folder.after * LEAST_TILE_AREA) / area;
  const rest = {path: folder.path, before: 0, after: 0, shaders: 0};
  const large = [];

  for (const child of folder.children) {
    if (child.after >= least) large.push(child);
    else addTo(rest, child);
  }
  large.sort((a, b) => b.after - a.after);
  rest.name = plural(rest.shaders, 'small shader');
  return rest.shaders > 0 ? [...large, rest] : large;
}

/** Lays nodes in strips along the shorter side, each as long as its tiles get squarer. */
function squarify(nodes, total, {x, y, width, height}) {
  const scale = (width * height) / total, placed = [];

  for (let first = 0, end; first < nodes.length; first = end) {
    const upright = width >= height, side = upright ? height : width;
    let sum = 0, least = Infinity, most = 0, worst = Infinity;
    for (end = first; end < nodes.length; end++) {
      const area = nodes[end].after * scale, square = ((sum + area) / side) ** 2;
      least = Math.min(least, area);
      most = Math.max(most, area);
      const ratio = Math.max(most / square, square / least);
      if (ratio > worst) break;
      worst = ratio;
      sum += area;
    }
    const depth = sum / side;
    let along = 0;
    for (const node of nodes.slice(first, end)) {
      const length = (node.after * scale) / depth;
      placed.push([node, upright ? {x, y: y + along, width: depth, height: length}
        : {x: x + along, y, width: length, height: depth}]);
      along += length;
    }
    if (upright) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return placed;
}

/** Past folders that hold nothing but one folder. */
function innermost(node) {
  while (node.children?.length === 1 && node.children[0].children) node = node.children[0];
  return node;
}

class Treemap {
  /** `choose` is told the path of each folder or shader that is clicked. */
  constructor(place, trail, shaders, choose) {
    Object.assign(this, {place, trail, choose, folder: innermost(folderTree(shaders))});
  }

  open(node) {
    if (node.children) {
      this.folder = node;
      this.draw();
    }
    this.choose(node.path);
  }

  draw() {
    const {clientWidth: width, clientHeight: height} = this.place, steps = [];

    for (let folder = this.folder; folder; folder = folder.parent)
      steps.unshift(make('button', {onclick: () => this.open(folder), disabled: folder === this.folder}, folder.name));
    this.trail.replaceChildren(...(steps.length > 1 ? steps : []));
    this.place.replaceChildren();
    this.fill(this.folder, {x: 0, y: 0, width, height});
  }

  fill(folder, box) {
    for (const [child, inner] of squarify(visibleChildren(folder, box.width * box.height), folder.after, box)) {
      const node = innermost(child);
      const name = node.children ? node.path.slice(folder.path.length) : node.name;
      const nested = node.children && inner.width > 70 && inner.height > 60;

      this.place.append(this.tile(node, name, inner, nested));
      if (nested)
        this.fill(node, {x: inner.x + 2, y: inner.y + FOLDER_HEAD, width: inner.width - 4,
          height: inner.height - FOLDER_HEAD - 2});
    }
  }

  tile(node, name, {x, y, width, height}, nested) {
    const shift = change(node.before, node.after), figures = `${size(node.after)} \u00b7 ${percent(shift)}`;
    const title = `${node.path || name}\n${node.shaders > 1 ? `${plural(node.shaders, 'shader')}, ` : ''}${figures}`;
    const tile = make('button', {className: nested ? 'folder' : 'tile', title, onclick: () => this.open(node),
      tabIndex: nested ? 0 : -1});

    Object.assign(tile.style, {left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`});
    if (nested) {
      tile.append(make('span', {}, `${name} `, make('small', {className: 'muted'}, figures)));
      return tile;
    }
    tile.style.background = `var(--tile-${shift > 0 ? 'grew' : Math.min(4, Math.round(-shift / 15))})`;
    if (width > 56 && height > 24) tile.append(make('span', {}, name));
    if (width > 56 && height > 42) tile.append(make('span', {}, width > 124 ? figures : size(node.after)));
    return tile;
  }
}
