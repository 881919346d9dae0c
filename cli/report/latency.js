// A distribution of latencies, on a logarithmic axis.

const BARS_PER_DECADE = 8;

function latencyPlot({title, percentiles, bins}) {
    const decadeOf = (ns) => Math.log10(Math.max(ns, 1));
    const bars = new Map();
    for (const [value, count] of bins) {
        const index = Math.floor(decadeOf(value) * BARS_PER_DECADE);
        bars.set(index, (bars.get(index) ?? 0) + count);
    }
    const low = Math.floor(Math.min(...bars.keys()) / BARS_PER_DECADE);
    const high = Math.floor(Math.max(...bars.keys()) / BARS_PER_DECADE) + 1;
    const {root, x, y, bottom} = plotFrame({width: 580, height: 220, name: title},
        {low, high, ticks: ticks(low, high, 9), label: (decade) => FORMATS.ns(10 ** decade)},
        {low: 0, high: Math.max(...bars.values()), label: FORMATS.count});
    for (const [index, count] of bars) {
        const [from, to] = [index / BARS_PER_DECADE, (index + 1) / BARS_PER_DECADE];
        root.append(bar("data", x(from), x(to) - 1, Math.min(y(count), bottom - 2), bottom,
            tooltip(`${FORMATS.ns(10 ** from)} to ${FORMATS.ns(10 ** to)}: ${FORMATS.count(count)}`)));
    }
    for (const [name, anchor] of [["p50", "end"], ["p99", "start"]]) {
        const at = x(decadeOf(percentiles[name]));
        root.append(svg("line", {class: "percentile", x1: at, x2: at, y1: 14, y2: bottom}),
            svg("text", {x: at, y: 11, "text-anchor": anchor}, name));
    }
    const figures = Object.entries(percentiles).map(([name, value]) => `${name} ${FORMATS.ns(value)}`).join(", ");
    return html("div", {}, html("h3", {}, title),
        remark(`${counted(sum([...bars.values()]), "sample")}: ${figures}`), root);
}

function latencyPlots(latencies) {
    return latencies.length > 0 && html("div", {class: "pair narrow"}, latencies.map(latencyPlot));
}
