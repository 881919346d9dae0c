// Throughput over time, with a lane under it for each kind of trouble that occurred.

const LANES = [
    {tone: "resent", label: "Resent", noun: "retransmitted packet"},
    {tone: "nak", label: "NAKs", noun: "NAK"},
    {tone: "rnr", label: "RNR NAKs", noun: "RNR NAK"},
    {tone: "congestion", label: "ECN, CNP", noun: "congestion signal"},
    {tone: "pause", label: "Pauses", noun: "pause frame"},
    {tone: "trap", label: "Traps", noun: "trap"},
];
const LANE_HEIGHT = 18;

// Bins with only a packet or two in each would show noise, not throughput.
function coarsened({bins, bin_ns}) {
    const wanted = Math.min(Math.max(sum(bins.map((bin) => bin.packets)) / 4, 60), 260);
    const group = Math.ceil(bins.length / wanted);
    const merged = [];
    for (let first = 0; first < bins.length; first += group) {
        const part = bins.slice(first, first + group);
        merged.push(Object.fromEntries(Object.keys(part[0]).map((key) => [key, sum(part.map((bin) => bin[key]))])));
    }
    return {bins: merged, binNs: bin_ns * group};
}

function timelinePlot(timeline) {
    if (timeline.bins.length === 0) return null;
    const {bins, binNs} = coarsened(timeline);
    const rate = (bytes) => bytes * 8e9 / binNs;
    const startOf = (index) => timeline.start_ns + index * binNs;
    const lanes = LANES.filter(({tone}) => bins.some((bin) => bin[tone]));
    const below = lanes.length * LANE_HEIGHT + (lanes.length ? 6 : 0);
    const {root, x, y, bottom} = plotFrame({width: 1180, height: 240 + below, below, name: "Throughput over time"},
        timeAxis(startOf(0), startOf(bins.length)),
        {low: 0, high: Math.max(...bins.map((bin) => rate(bin.wire))), label: FORMATS.rate});
    const laneTop = (lane) => bottom + 10 + lanes.indexOf(lane) * LANE_HEIGHT;
    for (const lane of lanes)
        root.append(svg("text", {x: x(x.low) - 8, y: laneTop(lane) + 10, "text-anchor": "end"}, lane.label));

    bins.forEach((bin, index) => {
        const [left, right] = [x(startOf(index)), x(startOf(index + 1)) - 0.6];
        const present = lanes.filter(({tone}) => bin[tone]);
        if (bin.packets === 0 && present.length === 0) return;
        const facts = [
            `At ${FORMATS.ns(Math.max(startOf(index), 0), 6)}: ${counted(bin.packets, "packet")}`,
            `${FORMATS.rate(rate(bin.wire))} on the wire, ${FORMATS.rate(rate(bin.payload))} goodput`,
            ...present.map(({tone, noun}) => counted(bin[tone], noun)),
        ];
        fill(root, {}, [
            bar("wire", left, right, Math.min(y(rate(bin.wire)), bottom - 1), bottom),
            bar("data", left, right, y(rate(bin.payload)), bottom),
            present.map((lane) => bar(lane.tone, left, right, laneTop(lane), laneTop(lane) + 12)),
            svg("rect", {class: "hover", x: left, y: 0, width: right - left + 0.6, height: bottom + below + 4},
                tooltip(facts.join("\n"))),
        ]);
    });
    return [
        remark(`Each bar is ${FORMATS.ns(binNs)}; point at one for its figures.`),
        legend([{tone: "data", label: "Goodput: payload, without repeats"},
            {tone: "wire", label: "The rest on the wire: headers, ACKs and repeats"}]),
        root,
    ];
}
