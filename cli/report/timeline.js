// Throughput over time, with a lane under it for each kind of trouble that occurred.

const LANES = [
    {key: "resent", label: "Resent", noun: "retransmitted packet"},
    {key: "nak", label: "NAKs", noun: "NAK"},
    {key: "rnr", label: "RNR NAKs", noun: "RNR NAK"},
    {key: "marked", label: "Marked", noun: "congestion mark"},
    {key: "cnp", label: "CNPs", noun: "CNP"},
    {key: "pause", label: "Pauses", noun: "pause frame"},
    {key: "trap", label: "Traps", noun: "trap"},
];
const SERIES = ["packets", "wire", "payload", ...LANES.map(({key}) => key)];
const THROUGHPUT_LEGEND = [{tone: "data", label: "Goodput: payload, without repeats"},
    {tone: "wire", label: "The rest on the wire: headers, ACKs and repeats"}];

const joinBars = (bars) => ({from: bars[0].from, to: bars.at(-1).to,
    ...Object.fromEntries(SERIES.map((key) => [key, sum(bars.map((one) => one[key]))]))});

// Bars with only a packet or two in each would show noise. The outer bars span only the time that the traffic did, and
// a sliver joins its neighbour.
function throughputBars(timeline) {
    const {start_ns, bin_ns, first_ns, last_ns} = timeline;
    const bins = (timeline.packets ?? timeline.pause).map((_, index) => ({
        from: start_ns + index * bin_ns, to: start_ns + (index + 1) * bin_ns,
        ...Object.fromEntries(SERIES.map((key) => [key, timeline[key]?.[index] ?? 0])),
    }));
    const {packets} = joinBars(bins);
    const group = Math.ceil(bins.length / Math.min(Math.max(packets / 4, 60), 260));
    const bars = [];
    for (let first = 0; first < bins.length; first += group) bars.push(joinBars(bins.slice(first, first + group)));
    if (last_ns > first_ns && packets > 1) {
        bars[0].from = first_ns;
        bars.at(-1).to = Math.min(bars.at(-1).to, Math.ceil(last_ns + (last_ns - first_ns) / (packets - 1)));
    }
    const isSliver = ({from, to}) => bars.length > 1 && to - from < bin_ns * group * 0.75;
    if (isSliver(bars[0])) bars.unshift(joinBars(bars.splice(0, 2)));
    if (isSliver(bars.at(-1))) bars.push(joinBars(bars.splice(-2)));
    return bars;
}

function timelinePlot(timeline, name, height) {
    const bars = throughputBars(timeline);
    const rate = (one, key) => one[key] * timeline.byte_unit * 8e9 / (one.to - one.from);
    const lanes = LANES.filter(({key}) => timeline[key]);
    return plot({
        name, height, items: bars, lanes: lanes.map(({label}) => label),
        across: {...timeAxis(bars[0].from, bars.at(-1).to), least: 4 * timeline.bin_ns},
        up: (shown) => ({low: 0, high: Math.max(...shown.map((one) => rate(one, "wire")), 1), title: "Throughput",
            label: FORMATS.rate}),
        draw: (shown, {x, y, bottom, laneTop}) => shown.map((one) => [
            one.packets > 0 && [bar("wire", x(one.from), x(one.to), Math.min(y(rate(one, "wire")), bottom - 1), bottom),
                bar("data", x(one.from), x(one.to), y(rate(one, "payload")), bottom)],
            lanes.map(({key}, lane) => one[key] > 0 && bar(key, x(one.from), x(one.to), laneTop(lane), laneTop(lane) + 12)),
        ]),
        describe: (one) => [
            `${FORMATS.ns(one.from, 6)} to ${FORMATS.ns(one.to, 6)}: ${counted(one.packets, "packet")}`,
            `${FORMATS.rate(rate(one, "wire"))} on the wire`, `${FORMATS.rate(rate(one, "payload"))} goodput`,
            ...lanes.filter(({key}) => one[key]).map(({key, noun}) => counted(one[key], noun)),
        ].join(", "),
    });
}

const throughputBlocks = (timeline) => timeline &&
    [remark(PLOT_HELP), legend(THROUGHPUT_LEGEND), timelinePlot(timeline, "Throughput over time", 250)];
