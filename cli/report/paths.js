// Captures from several points: each path as a line of points, and each hop's delay over time.

const STOPS_IN_A_ROW = 5;
const STOP_SPACING = 250;
const STOP_ROW_HEIGHT = 84;
const STOP_NAME_LENGTH = 26;

function drawStop(x, y, {name}) {
    const label = name ?? "the receiver";
    return [svg("circle", {class: name === undefined ? "stop beyond" : "stop", cx: x, cy: y, r: 9}, tooltip(label)),
        svg("text", {class: "stop-name", x, y: y + 28, "text-anchor": "middle"}, shortened(label, STOP_NAME_LENGTH))];
}

// The hop that ends at `x`.
function drawHop(x, y, {faults, serious, delay_ns}) {
    const [left, right, middle] = [x - STOP_SPACING + 14, x - 14, x - STOP_SPACING / 2];
    return svg("g", {class: `hop tone-${serious ? "down" : faults ? "changed" : "up"}`},
        svg("path", {class: faults ? "link tone-" + (serious ? "down" : "changed") : "link tone-up", d: `M${left} ${y}H${right - 8}`}),
        svg("path", {class: "mark", d: `M${right} ${y}l-10 -5v10z`}),
        svg("text", {class: "fault", x: middle, y: y - 12, "text-anchor": "middle"}, faults),
        delay_ns !== undefined && svg("text", {x: middle, y: y + 17, "text-anchor": "middle"}, FORMATS.ns(delay_ns)));
}

// A long path goes on in the next row, from the point that ended the last.
function pathDrawing({title, stops}) {
    const rows = Math.ceil((stops.length - 1) / (STOPS_IN_A_ROW - 1));
    const width = 180 + (Math.min(stops.length, STOPS_IN_A_ROW) - 1) * STOP_SPACING;
    const root = svg("svg", {viewBox: `0 0 ${width} ${rows * STOP_ROW_HEIGHT}`, role: "img", "aria-label": `The path of ${title}`,
        style: `--width: ${width}px`});
    for (let row = 0; row < rows; row++) {
        const first = row * (STOPS_IN_A_ROW - 1);
        stops.slice(first, first + STOPS_IN_A_ROW).forEach((stop, column) => {
            const [x, y] = [90 + column * STOP_SPACING, 36 + row * STOP_ROW_HEIGHT];
            fill(root, {}, [column > 0 && drawHop(x, y, stop), drawStop(x, y, stop)]);
        });
    }
    return [html("h3", {}, title), html("div", {class: "scroller drawing"}, root)];
}

function delayPlot({from, to, error_ns, start_ns, bin_ns, bins: figures}) {
    const bins = figures.map(([packets, lost, least, mean, most], index) =>
        ({packets, lost, least, mean, most, from: start_ns + index * bin_ns, to: start_ns + (index + 1) * bin_ns}));
    const root = plot({
        name: `Delay from ${from} to ${to}`, height: 200, items: bins, lanes: bins.some(({lost}) => lost) ? ["Lost"] : [],
        across: {...timeAxis(start_ns, bins.at(-1).to), title: "Time since the first shared packet", least: 4 * bin_ns},
        up: (shown) => ({low: 0, high: Math.max(...shown.map(({most}) => most), 1000) * 1.1, title: "Delay",
            label: (value) => FORMATS.ns(value, 6)}),
        draw: (shown, {x, y, laneTop}) => shown.map((bin) => {
            const mark = (tone, top, bottom) => bar(tone, x(bin.from), x(bin.to), top, bottom);
            return [bin.packets > 0 && [mark("wire", y(bin.most), y(bin.least)), mark("data", y(bin.mean) - 1, y(bin.mean) + 1)],
                bin.lost > 0 && mark("nak", laneTop(0), laneTop(0) + 12)];
        }),
        describe: ({from: start, packets, lost, least, mean, most}) =>
            `At ${FORMATS.ns(start, 6)}: ${counted(packets, "packet")}, ${FORMATS.count(lost)} lost` +
            (packets ? `; ${FORMATS.ns(least)} to ${FORMATS.ns(most)}, mean ${FORMATS.ns(mean)}` : ""),
    });
    const caveat = error_ns === null ? "above its minimum, since traffic ran one way only"
        : `the clocks leave it open by ${FORMATS.ns(error_ns)} either way`;
    return html("div", {}, html("h3", {}, `${from} \u2192 ${to} `, html("small", {}, caveat)), root);
}

function pathSections({tables, paths, path_count, delays}) {
    const command = "locate --top 0";
    const section = (key) => [key, tables[key].title, tableBlock(key, tables[key], {titled: false, command, target: () => null})];
    return [
        ["paths", "Paths", [remark("Under each hop is its median delay."),
            leftOut(paths.length, path_count, "paths", command), paths.map(pathDrawing)]],
        section("hops"),
        ["delay", "Delay over time", [leftOut(delays.length, tables.hops.total, "hops", command), remark(PLOT_HELP),
            legend([{tone: "data", label: "Mean"}, {tone: "wire", label: "Least to greatest"}]),
            html("div", {class: "pair narrow"}, delays.map(delayPlot))]],
        ...["points", "responders", "lone_flows"].map(section),
    ];
}
