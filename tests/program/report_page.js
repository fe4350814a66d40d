// report_page.js: added to a report by report_page.sh. It uses the page as a reader would, and
// logs "passed" unless something is amiss.
'use strict';

window.alert = () => console.error('a name was run as code');

addEventListener('load', () => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const paths = (id) => all(`#${id} .path`).map((path) => path.textContent);
  const button = (id, text) => all(`#${id} button`).find((each) => each.textContent.startsWith(text));
  const enter = (selector, value, event) =>
    Object.assign(document.querySelector(selector), {value}).dispatchEvent(new Event(event));
  const expect = (got, wanted) => {
    if (JSON.stringify(got) !== JSON.stringify(wanted)) throw new Error(`got ${got}, not ${wanted}`);
  };
  const image = '<img src=x onerror=alert(1)>.spv', script = '<!--<script>/x</script>.spv';

  expect(paths('shaders').slice(0, 2), [image, 'sub/c.spv']);
  button('shaders', 'Size').click();
  expect(paths('shaders')[0], 'many/1.spv');
  expect(paths('shaders').length, 20);
  button('shaders', 'Next').click();
  expect(paths('shaders').slice(-3), ['sub/c.spv', image, 'b.spv']);
  button('shaders', 'Shader').click();
  expect(paths('shaders').slice(0, 3), [script, image, 'b.spv']);

  enter('#shaders input', 'ONERROR', 'input');
  expect(paths('shaders'), [image]);
  enter('#shaders input', '', 'input');
  enter('#shaders select', 'invalid', 'change');
  expect(paths('shaders'), ['b.spv']);
  enter('#shaders select', '', 'change');

  const areas = all('#treemap .tile').map((tile) => [tile.title.split('\n')[0], tile.offsetWidth * tile.offsetHeight]);
  const sizes = new Map(JSON.parse(byId('data').textContent).shaders.map((row) => [row[0], row[5]]));
  const areaPerByte = (path) => new Map(areas).get(path) / sizes.get(path);
  const total = [...sizes.values()].slice(1).reduce((sum, bytes) => sum + bytes);
  expect(Math.round((20 * areaPerByte(image) * total) / (byId('treemap').offsetWidth * byId('treemap').offsetHeight)), 20);
  button('treemap', 'sub/').click();
  expect(paths('shaders'), ['sub/c.spv']);
  expect(all('#treemap .tile').length, 1);
  button('trail', 'all').click();
  expect(all('#treemap .tile').length, areas.length);

  enter('#changes select', 'lost', 'change');
  expect(paths('changes'), ['a.spv', 'b.spv']);
  expect(all('#trend circle').length, 2);
  expect(all('#passes tbody tr').length > 3, true);
  expect(byId('title').textContent, 'Run 2 \u00b7 </script><b>@SCRIPT@');
  all('#failures details')[0].dispatchEvent(new Event('toggle'));
  expect(byId('failures').textContent.includes('[id-bound]'), true);
  expect(all('img, b').length, 0);
  console.log('passed');
});
