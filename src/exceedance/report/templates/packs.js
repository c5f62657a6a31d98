// Reads what packed.py writes.
const packed = JSON.parse(document.getElementById("packed").textContent);
const NO_VALUE = 99;
const waiting = new Map();
const unpacked = new Map();

async function unpack(text) {
  const binary = atob(text);
  const deflated = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) deflated[at] = binary.charCodeAt(at);
  const stream = new Response(deflated).body.pipeThrough(new DecompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  let start = bytes.indexOf(10) + 1;
  const pack = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
  pack.columns = {};
  for (const [name, width] of Object.entries(pack.widths)) {
    pack.columns[name] = column(bytes, start, pack.rows, width);
    start += width * pack.rows;
  }
  return pack;
}

function column(bytes, start, rows, width) {
  const numbers = new Float64Array(rows);
  for (let row = 0, sum = 0; row < rows && width; row++) {
    let folded = 0;
    for (let plane = width - 1; plane >= 0; plane--) folded = folded * 256 + bytes[start + plane * rows + row];
    numbers[row] = sum += bytes[start + row] & 1 ? -(folded + 1) / 2 : folded / 2;
  }
  return numbers;
}

// A page opened from a file may not fetch its neighbours, but may run them. Each calls this function.
window.receivePack = (number, text) => waiting.get(number)(text);

function packText(number) {
  return new Promise((resolve, reject) => {
    if (packed.packs.length) return resolve(packed.packs[number]);
    waiting.set(number, resolve);
    document.head.append(Object.assign(document.createElement("script"), { src: `data/${number}.js`, onerror: reject }));
  });
}

function valueOf({ columns }, name, row) {
  const places = columns[`${name}Places`][row];
  return places === NO_VALUE ? NaN : columns[name][row] / 10 ** places;
}

function written(value, places) {
  const [whole, decimals] = Math.abs(value).toFixed(Math.max(places, 0)).split(".");
  return (value < 0 ? "−" : "") + whole.replace(/\B(?=(\d{3})+$)/g, ",") + (decimals ? `.${decimals}` : "");
}

// One row of a pack: its numbers, and the same as text.
function pointOf(pack, row) {
  const { columns } = pack;
  const point = { x: pack.positions[columns.time[row]], time: pack.times[columns.time[row]], text: {} };
  for (const name of ["role", "status", "note"]) point[name] = pack[`${name}s`][columns[name][row]];
  for (const name of ["provisional", "nondetect"]) point[name] = Boolean(columns[name]?.[row]);
  point.isIn = (style) => Boolean(columns[`in ${style}`]?.[row]);
  for (const name of Object.keys(columns).filter((each) => `${each}Places` in columns)) {
    point[name] = valueOf(pack, name, row);
    point.text[name] = Number.isNaN(point[name]) ? "" : written(point[name], columns[`${name}Places`][row]);
  }
  const { text } = point;
  if (point.nondetect) text.observed = text.observed ? `<${text.observed}` : "not detected";
  if (columns.above_range?.[row]) text.observed = `>${text.observed}`;
  if (columns.estimated?.[row]) text.observed += " J";
  if (columns.suppressed?.[row]) text.observed ||= "suppressed";
  text.limits = text.lower && text.upper ? `${text.lower} to ${text.upper}` : "";
  text.limits ||= (text.upper && `up to ${text.upper}`) || (text.lower && `${text.lower} or more`);
  return point;
}

async function seriesOf(sid) {
  const number = packed.firsts.findLastIndex((first) => first <= sid);
  if (!unpacked.has(number)) unpacked.set(number, packText(number).then(unpack));
  const pack = await unpacked.get(number);
  const place = sid - packed.firsts[number];
  const start = pack.counts.slice(0, place).reduce((sum, count) => sum + count, 0);
  const points = Array.from({ length: pack.counts[place] ?? 0 }, (_, row) => pointOf(pack, start + row));
  for (const point of points) point.judged = point.role === (pack.x.timed ? "monitored" : "baseline");
  return {
    points: points.sort((one, other) => one.x - other.x),
    total: pack.totals[place], card: pack.cards[place], unit: pack.units[place], x: pack.x,
    levels: pack.levels[place], pool: pack.pools[pack.poolOf[place]] ?? [],
  };
}
