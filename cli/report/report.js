// Builds the sections that follow the findings. One with nothing to show is left out.

function captureSections(data) {
    const {tables, timeline, traces, latencies} = data;
    const fabric = fabricModel(data.fabric);
    const qps = indexQps(data);
    const blocks = (keys, options) => keys.map((key) => tableBlock(key, tables[key], options));
    const dataPlane = () => [
        ["qps", tables.qps.title, [tableBlock("qps", tables.qps, {titled: false, target: qpTarget}),
            blocks(["retries", "congestion"], {target: qpTarget}), blocks(["pauses", "connections"])]],
        ["sequence", "PSN against time", worstTraces(traces, qps)],
        ["pairs", tables.pairs.title, pairBlocks(tables.pairs)],
        ["latency", "Latency", latencyPlots(latencies)],
    ];
    const managementPlane = () => [
        ["fabric", "Fabric", fabricBlocks(fabric)],
        ["management", "Management", blocks(["notices", "transactions", "requesters"])],
    ];
    enablePanels({...data, fabric, qps});
    // Without connected QPs, the capture is about the management plane.
    return [["throughput", "Throughput", throughputBlocks(timeline)],
        ...(traces.length > 0 ? [...dataPlane(), ...managementPlane()] : [...managementPlane(), ...dataPlane()])];
}

function buildReport(data) {
    const sections = data.paths ? pathSections(data) : captureSections(data);
    const contents = html("div", {class: "contents"}, html("a", {href: "#findings"}, "Findings"));
    for (const [id, title, content] of sections) {
        if (![content].flat(Infinity).some(Boolean)) continue;
        document.querySelector("main").append(html("section", {id}, html("h2", {}, title), content));
        contents.append(html("a", {href: `#${id}`}, title));
    }
    fill(document.querySelector("nav"), {}, [contents, searchedTables.length > 0 && searchBox()]);
    addEventListener("beforeprint", () => searchedTables.forEach((table) => table.drawForPaper()));
    addEventListener("afterprint", () => searchedTables.forEach((table) => table.draw()));
}

buildReport(JSON.parse(document.getElementById("data").textContent));
