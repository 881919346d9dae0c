// PSN against time for one requester. A steady climb is health; a step back is a retry, and a level stretch a stall.

// In the order of enum ibs_point_kind, which is also the order of drawing. An RNR NAK and a NAK often share a PSN and an
// instant, so the first is a ring that leaves room for the second.
const POINT_KINDS = [
    {tone: "data", label: "Request", radius: 2},
    {tone: "response", label: "ACK or response", radius: 1.6, answers: true},
    {tone: "disorder", label: "After a gap, or out of order", radius: 3},
    {tone: "resent", label: "Retransmission", radius: 2.2},
    {tone: "rnr ring", label: "RNR NAK", radius: 6, answers: true},
    {tone: "nak", label: "NAK", radius: 3, answers: true},
];
const [FIRST_TROUBLE_KIND, RNR_KIND] = [2, 4];
const PSN_RANGE = 2 ** 24;
const CLOSE_UP_POINTS = 24;
const [TROUBLED_PLOTS, HEALTHY_PLOTS] = [6, 2];

const psnText = (psn) => String((psn % PSN_RANGE + PSN_RANGE) % PSN_RANGE);

function paddedRange(values, share) {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const margin = Math.max((high - low) * share, 1);
    return [low - margin, high + margin];
}

const timeRange = (points) => paddedRange(points.map(({from}) => from), 0.03);

// A blank would read as a stall.
function unsampledStretch({x, bottom}, sampledFrom) {
    const [left, right] = [x(x.low), x(Math.min(sampledFrom, x.high))];
    return right > left && [bar("track", left, right, PLOT.top, bottom),
        right - left > 90 && svg("text", {x: (left + right) / 2, y: PLOT.top + 16, "text-anchor": "middle"}, "Not sampled")];
}

function drawPoints(shown, {x, y}, sampledFrom) {
    const requests = shown.filter(({kind}) => !POINT_KINDS[kind].answers);
    const line = (points) => svg("polyline", {class: "path", points: points.map(({from, level}) => `${x(from)},${y(level)}`).join(" ")});
    return [
        line(requests.filter(({from}) => from < sampledFrom)), line(requests.filter(({from}) => from >= sampledFrom)),
        [...shown].sort((a, b) => a.kind - b.kind).map(({from, level, kind}) => svg("circle", {
            class: `mark tone-${POINT_KINDS[kind].tone}`, cx: x(from), cy: y(level),
            r: POINT_KINDS[kind].radius * (shown.length < 200 ? 1.3 : 1),
        })),
    ];
}

function pointsPlot(points, {sampled_from_ns = -Infinity}, start) {
    return plot({
        name: "PSN against time", height: 270, items: points, start, across: timeAxis(...timeRange(points)),
        up: (shown) => {
            const [low, high] = paddedRange(shown.map(({level}) => level), 0.04);
            return {low, high, title: "PSN", label: psnText};
        },
        draw: (shown, frame) => [!start && unsampledStretch(frame, sampled_from_ns), drawPoints(shown, frame, sampled_from_ns)],
        describe: ({from, level, kind, frame}) =>
            `${POINT_KINDS[kind].label}, PSN ${psnText(level)}, frame ${frame}, at ${timeText(from)}`,
    });
}

function wholeRemark(trace) {
    const sampled = trace.points.length < trace.packets;
    return remark([
        counted(trace.packets, "packet") + (sampled ? `, of which ${FORMATS.count(trace.points.length)} are drawn` : ""),
        trace.retry_ns && `${FORMATS.ns(trace.retry_ns)} lost to retries`,
    ].filter(Boolean).join("; "));
}

// The whole, where it was sampled, goes beside a close-up of the first trouble.
function traceBlocks(trace, qp) {
    const inOrder = trace.points.map(([time, level, kind, frame]) => ({from: time, to: time, level, kind, frame}));
    const points = [...inOrder].sort((a, b) => a.from - b.from);
    const trouble = inOrder.find(({kind}) => kind >= FIRST_TROUBLE_KIND);
    const cursor = points.indexOf(trouble);
    const view = timeRange(points.slice(Math.max(cursor - CLOSE_UP_POINTS, 0), cursor + CLOSE_UP_POINTS + 1));
    const has = (wanted) => points.some(({kind}) => kind === wanted);
    return [
        has(RNR_KIND) && html("p", {class: "receiver"}, `The receiver, ${qp.to}, was not ready`,
            trace.rnr_wait_ns > 0 && `: the sender waited ${FORMATS.ns(trace.rnr_wait_ns)}`, "."),
        "sampled_from_ns" in trace && html("p", {class: "left-out"},
            `This plot starts late, at ${FORMATS.ns(trace.sampled_from_ns, 6)}`,
            trouble?.from < trace.sampled_from_ns && ", but for the packets around the first trouble", "."),
        legend(POINT_KINDS.filter((_, kind) => has(kind))),
        html("div", {class: "pair"},
            trace.whole && html("div", {class: "whole"}, wholeRemark(trace), pointsPlot(points, trace)),
            html("div", {class: "close-up"},
                remark(trouble ? `Close-up of the first trouble: frame ${trouble.frame}, at ${FORMATS.ns(trouble.from, 6)}`
                    : "Close-up of the start"),
                pointsPlot(points, trace, {view, cursor}))),
    ];
}

function worstTraces(traces, qps) {
    const known = traces.filter(({qp}) => qps.has(qp));
    if (known.length === 0) return null;
    const shown = known.filter(({troubled}, index) => index < (troubled ? TROUBLED_PLOTS : HEALTHY_PLOTS));
    const which = known[0].troubled ? "The QPs with the most trouble first" : "The busiest QPs; none had trouble";
    return [
        remark(`${which}. A step down is a retry, and a level stretch a stall. Any other opens from its row above.`),
        shown.map((trace) => html("div", {class: "trace"}, html("h3", {}, qpLink(qps.get(trace.qp))),
            traceBlocks(trace, qps.get(trace.qp)))),
    ];
}
