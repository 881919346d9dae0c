// The frame that every plot shares: scales, ticks and grid lines.

function linear(low, high, from, to) {
    const span = high - low || 1;
    const scale = (value) => from + (value - low) / span * (to - from);
    return Object.assign(scale, {low, high, invert: (position) => low + (position - from) / (to - from) * span});
}

// Round whole numbers from `low` to `high`, `most` of them at most.
function ticks(low, high, most) {
    const rough = Math.max((high - low) / most, 1);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = [1, 2, 5, 10].map((factor) => factor * power).find((candidate) => candidate >= rough);
    const first = Math.ceil(low / step);
    return Array.from({length: most + 1}, (_, index) => (first + index) * step).filter((value) => value <= high);
}

// Each axis is {low, high, label(value)}, and may bring its own `ticks`. `below` is extra room under the plot.
function plotFrame({width, height, below = 0, left = 76, name}, across, up) {
    const bottom = height - below - 24;
    const x = linear(across.low, across.high, left, width - 30);
    const y = linear(up.low, up.high, bottom, 18);
    const root = svg("svg", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": name});
    for (const value of up.ticks ?? ticks(up.low, up.high, 6)) {
        root.append(svg("line", {class: "grid", x1: left, x2: width - 30, y1: y(value), y2: y(value)}),
            svg("text", {x: left - 8, y: y(value) + 4, "text-anchor": "end"}, up.label(value)));
    }
    for (const value of across.ticks ?? ticks(across.low, across.high, Math.floor(width / 85))) {
        root.append(svg("line", {class: "grid", x1: x(value), x2: x(value), y1: 18, y2: height - 20}),
            svg("text", {x: x(value), y: height - 6, "text-anchor": "middle"}, across.label(value)));
    }
    return {root, x, y, bottom};
}

const timeAxis = (low, high) => ({low, high, label: (value) => value ? FORMATS.ns(value, 12) : "0"});

function bar(tone, left, right, top, bottom, ...children) {
    return svg("rect", {class: `mark tone-${tone}`, x: left, y: top, width: right - left, height: bottom - top}, children);
}
