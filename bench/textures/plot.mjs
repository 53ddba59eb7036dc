// A line plot with a logarithmic x axis, as SVG.
const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [760, 440, 60, 30, 64, 50];

/** Each series is `{ name, colour, dashed, points: [{ x, y, label }] }`. */
export function plot({ title, xLabel, yLabel, series }) {
  const points = series.flatMap((each) => each.points);
  const xs = points.map((point) => Math.log(point.x));
  const ys = points.map((point) => point.y);
  const [x0, x1] = [Math.min(...xs) - 0.2, Math.max(...xs) + 0.2];
  const [y0, y1] = [Math.floor(Math.min(...ys) / 2) * 2, Math.ceil(Math.max(...ys) / 2 + 0.3) * 2];
  const across = (x) => (LEFT + (Math.log(x) - x0) / (x1 - x0) * (WIDTH - LEFT - RIGHT)).toFixed(1);
  const down = (y) => (HEIGHT - BOTTOM - (y - y0) / (y1 - y0) * (HEIGHT - TOP - BOTTOM)).toFixed(1);
  const text = (x, y, content, style = '') => `<text x="${x}" y="${y}" ${style}>${content}</text>`;
  const centred = 'text-anchor="middle"';

  const parts = [`<rect width="${WIDTH}" height="${HEIGHT}" fill="white"/>`, text(LEFT, 22, title, 'font-size="15" font-weight="bold"')];
  for (const x of [0.05, 0.1, 0.2, 0.5, 1, 2, 3, 5, 10, 20, 50].filter((value) => Math.log(value) > x0 && Math.log(value) < x1)) {
    parts.push(`<path d="M${across(x)} ${TOP}V${HEIGHT - BOTTOM}" stroke="#e4e4e4"/>`, text(across(x), HEIGHT - BOTTOM + 16, x, centred));
  }
  for (let y = y0; y <= y1; y += 2) {
    parts.push(`<path d="M${LEFT} ${down(y)}H${WIDTH - RIGHT}" stroke="#e4e4e4"/>`, text(LEFT - 8, down(y), y, 'text-anchor="end" dy="4"'));
  }
  parts.push(text(WIDTH / 2, HEIGHT - 12, xLabel, centred), text(-HEIGHT / 2, 18, yLabel, `${centred} transform="rotate(-90)"`));
  series.forEach(({ name, colour, dashed, points: own }, index) => {
    const stroke = `fill="none" stroke="${colour}" stroke-width="2"${dashed ? ' stroke-dasharray="5 4"' : ''}`;
    const legend = LEFT + index * 170;
    parts.push(`<path d="M${legend} 42h24" ${stroke}/>`, text(legend + 30, 46, name));
    const joined = own.filter((point) => !point.apart);
    parts.push(`<polyline points="${joined.map(({ x, y }) => `${across(x)},${down(y)}`).join(' ')}" ${stroke}/>`);
    for (const { x, y, label, apart } of own) {
      parts.push(`<circle cx="${across(x)}" cy="${down(y)}" r="3.5" fill="${colour}"/>`);
      parts.push(text(across(x), down(y), label, `${centred} dy="${dashed || apart ? 17 : -8}" font-size="11" fill="${colour}"`));
    }
  });
  const frame = `xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" font-family="sans-serif" font-size="12"`;
  return `<svg ${frame}>\n${parts.join('\n')}\n</svg>\n`;
}
