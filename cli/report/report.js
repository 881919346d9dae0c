// Builds the sections that follow the findings. One with nothing to show is left out.

function captureSections({tables, timeline, traces, latencies, fabric}) {
    const blocks = (...keys) => keys.map((key) => tableBlock(key, tables[key]));
    const dataPlane = [
        ["qps", tables.qps.title,
            [tableBlock("qps", tables.qps, {titled: false}), blocks("retries", "congestion", "pauses", "connections")]],
        ["sequence", "PSN against time", tracePlots(traces)],
        ["latency", "Latency", latencyPlots(latencies)],
    ];
    const managementPlane = [
        ["fabric", "Fabric", fabricBlocks(fabric)],
        ["management", "Management", blocks("notices", "transactions", "requesters")],
    ];
    // Without connected QPs, the capture is about the management plane.
    return [["throughput", "Throughput", timelinePlot(timeline)],
        ...(traces.length > 0 ? [...dataPlane, ...managementPlane] : [...managementPlane, ...dataPlane])];
}

function buildReport(data) {
    const sections = data.paths ? pathSections(data) : captureSections(data);
    const navigation = document.querySelector("nav");
    navigation.append(html("a", {href: "#findings"}, "Findings"));
    for (const [id, title, content] of sections) {
        if (![content].flat(Infinity).some(Boolean)) continue;
        document.querySelector("main").append(html("section", {id}, html("h2", {}, title), content));
        navigation.append(html("a", {href: `#${id}`}, title));
    }
}

buildReport(JSON.parse(document.getElementById("data").textContent));
