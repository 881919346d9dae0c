// A distribution of latencies, on a logarithmic axis.

const BARS_PER_DECADE = 8;

function latencyPlot({title, percentiles, bins}) {
    const decadeOf = (ns) => Math.log10(Math.max(ns, 1));
    const counts = new Map();
    for (const [value, count] of bins) {
        const index = Math.floor(decadeOf(value) * BARS_PER_DECADE);
        counts.set(index, (counts.get(index) ?? 0) + count);
    }
    const bars = [...counts].map(([index, count]) => ({from: index / BARS_PER_DECADE, to: (index + 1) / BARS_PER_DECADE, count}));
    const label = (decade) => FORMATS.ns(10 ** decade);
    const percentile = (name, anchor, at, bottom) => [
        svg("line", {class: "percentile", x1: at, x2: at, y1: 22, y2: bottom}), svg("text", {x: at, y: 19, "text-anchor": anchor}, name)];
    const figures = Object.entries(percentiles).map(([name, value]) => `${name} ${FORMATS.ns(value)}`).join(", ");
    return html("div", {}, html("h3", {}, title), remark(`${counted(sum([...counts.values()]), "sample")}: ${figures}`), plot({
        name: title, height: 230, items: bars,
        across: {low: Math.floor(bars[0].from), high: Math.ceil(bars.at(-1).to), least: 1, title: "Latency, logarithmic", label},
        up: (shown) => ({low: 0, high: Math.max(...shown.map(({count}) => count)), title: "Samples", label: FORMATS.count}),
        draw: (shown, {x, y, bottom}) => [
            shown.map(({from, to, count}) => bar("data", x(from), x(to), Math.min(y(count), bottom - 2), bottom)),
            percentile("p50", "end", x(decadeOf(percentiles.p50)), bottom),
            percentile("p99", "start", x(decadeOf(percentiles.p99)), bottom),
        ],
        describe: ({from, to, count}) => `${label(from)} to ${label(to)}: ${counted(count, "sample")}`,
    }));
}

function latencyPlots(latencies) {
    return latencies.length > 0 && html("div", {class: "pair narrow"}, latencies.map(latencyPlot));
}
