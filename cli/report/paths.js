// Captures from several points: each path as a line of points, and each hop's delay over time.

const STOPS_IN_A_ROW = 5;
const STOP_SPACING = 250;
const STOP_ROW_HEIGHT = 84;
const STOP_NAME_LENGTH = 26;

function drawStop(x, y, {name}) {
    const label = name ?? "the receiver";
    const shown = label.length > STOP_NAME_LENGTH ? `${label.slice(0, STOP_NAME_LENGTH - 1)}\u2026` : label;
    return [svg("circle", {class: name === undefined ? "stop beyond" : "stop", cx: x, cy: y, r: 9}, tooltip(label)),
        svg("text", {class: "stop-name", x, y: y + 28, "text-anchor": "middle"}, shown)];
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
    const root = svg("svg", {viewBox: `0 0 1180 ${rows * STOP_ROW_HEIGHT}`, role: "img", "aria-label": `The path of ${title}`});
    for (let row = 0; row < rows; row++) {
        const first = row * (STOPS_IN_A_ROW - 1);
        stops.slice(first, first + STOPS_IN_A_ROW).forEach((stop, column) => {
            const [x, y] = [90 + column * STOP_SPACING, 36 + row * STOP_ROW_HEIGHT];
            fill(root, {}, [column > 0 && drawHop(x, y, stop), drawStop(x, y, stop)]);
        });
    }
    return [html("h3", {}, title), root];
}

function delayPlot({from, to, error_ns, start_ns, bin_ns, bins: figures}) {
    const bins = figures.map(([packets, lost, least, mean, most], index) =>
        ({packets, lost, least, mean, most, start: start_ns + index * bin_ns}));
    const below = bins.some((bin) => bin.lost) ? LANE_HEIGHT + 6 : 0;
    const {root, x, y, bottom} = plotFrame({width: 576, height: 190 + below, below, name: `Delay from ${from} to ${to}`},
        timeAxis(start_ns, start_ns + bins.length * bin_ns),
        {low: 0, high: Math.max(...bins.map((bin) => bin.most), 1000) * 1.1, label: (value) => FORMATS.ns(value, 6)});
    if (below) root.append(svg("text", {x: x(x.low) - 8, y: bottom + 20, "text-anchor": "end"}, "Lost"));
    for (const {packets, lost, least, mean, most, start} of bins.filter((bin) => bin.packets || bin.lost)) {
        const [left, right] = [x(start), x(start + bin_ns)];
        const facts = [`At ${FORMATS.ns(start, 6)}: ${counted(packets, "packet")}, ${FORMATS.count(lost)} lost`,
            packets ? `${FORMATS.ns(least)} to ${FORMATS.ns(most)}, mean ${FORMATS.ns(mean)}` : ""];
        fill(root, {}, [
            packets > 0 && [bar("wire", left, right, y(most), y(least)), bar("data", left, right, y(mean) - 1, y(mean) + 1)],
            lost > 0 && bar("nak", left, right, bottom + 10, bottom + 22),
            svg("rect", {class: "hover", x: left, y: 0, width: right - left, height: bottom + below}, tooltip(facts.join("\n"))),
        ]);
    }
    const caveat = error_ns === null ? "above its minimum, since traffic ran one way only"
        : `the clocks leave it open by ${FORMATS.ns(error_ns)} either way`;
    return html("div", {}, html("h3", {}, `${from} \u2192 ${to} `, html("small", {}, caveat)), root);
}

function pathSections({tables, paths, path_count, delays}) {
    const command = "locate --top 0";
    const section = (key) => [key, tables[key].title, tableBlock(key, tables[key], {titled: false, command})];
    return [
        ["paths", "Paths", [remark("Under each hop is its median delay."),
            leftOut(paths.length, path_count, "paths", command), paths.map(pathDrawing)]],
        section("hops"),
        ["delay", "Delay over time", [leftOut(delays.length, tables.hops.total, "hops", command),
            legend([{tone: "data", label: "Mean"}, {tone: "wire", label: "Least to greatest"}]),
            html("div", {class: "pair narrow"}, delays.map(delayPlot))]],
        ...["points", "responders", "lone_flows"].map(section),
    ];
}
