# SPDX-License-Identifier: LGPL-2.1-or-later
"""queries.py ours|intel PORT: checks Prometheus's answers against the model.

Prometheus scrapes "kpcm serve" as instance "kpcm", and pcm-sensor-server as
"sensor". "ours" asks every query of dist/grafana-dashboard.json about both;
"intel" asks those of Intel's dashboard.
"""
import json
import subprocess
import sys
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from http.client import HTTPConnection
from urllib.parse import urlencode

TSC_HZ = 2e9
MIB = 1048576
SOCKETS = {"0": ["cpu0", "cpu1"], "1": ["cpu2", "cpu3"]}
Labels = dict[str, str]

listing = subprocess.check_output(
    "rigctl list '*/*' && rigctl list '*/*/*'", shell=True, text=True)
rates: dict[str, dict[str, float]] = {}
for line in listing.splitlines():
    path, number = line.split()[:2]
    unit, _, event = path.rpartition("/")
    rates.setdefault(event, {})[unit] = float(number)
prometheus = HTTPConnection("127.0.0.1", int(sys.argv[2]))
failures = 0


def rate(units: str, name: str) -> float:
    found = [value for unit, value in rates[name].items() if fnmatchcase(unit, units)]
    assert found, f"the model has no {units}/{name}"
    return sum(found)


def cpus(socket: str, name: str) -> float:
    return sum(rate(cpu, name) for cpu in SOCKETS.get(socket, ["cpu?"]))


def boxes(socket: str, kind: str, name: str) -> float:
    return rate(f"socket{socket}/{kind}", name)


def ask(query: str) -> list[tuple[Labels, float]]:
    prometheus.request("GET", "/api/v1/query?" + urlencode({"query": query}))
    reply = json.load(prometheus.getresponse())
    assert reply["status"] == "success", (query, reply)
    return [(one["metric"], float(one["value"][1])) for one in reply["data"]["result"]]


def expect(query: str, count: int, want: Callable[[Labels], float]) -> None:
    global failures
    answers = ask(query)
    wrong = [(labels, got, want(labels)) for labels, got in answers
             if not abs(got - want(labels)) <= 0.02 * abs(want(labels))]
    if wrong or len(answers) != count:
        print(f"{query}: {len(answers)} of {count} series; wrong: {wrong}")
        failures += 1


def top_down(socket: str, part: str) -> float:
    slots = cpus(socket, "topdown.slots_p")
    shares = {
        "retiring": cpus(socket, "uops_retired.slots"),
        "front end": cpus(socket, "idq_uops_not_delivered.core")
        - cpus(socket, "int_misc.uop_dropping"),
        "back end": cpus(socket, "topdown.backend_bound_slots")
        + 5 * cpus(socket, "int_misc.clears_count"),
    }
    return shares.get(part, slots - sum(shares.values())) / slots


def memory(socket: str, channel: str = "*") -> float:
    return 64 * sum(boxes(socket, f"imc{channel}", name) for name in ("cas_read", "cas_write"))


def cache_hits(socket: str, instance: str) -> float:
    if instance == "kpcm":
        return 1 - cpus(socket, "llc_misses") / cpus(socket, "llc_references")
    hits = cpus(socket, "mem_load_retired.l3_hit")
    return hits / (hits + cpus(socket, "mem_load_retired.l3_miss"))


def channel(labels: Labels) -> float:
    # Linux numbers a spare box after every two channels.
    box = int(labels["unit"].rpartition("_")[2])
    return memory(labels["socket"], str(box - box // 3))


def panel_value(title: str, legend: str, labels: Labels) -> float:
    s = labels.get("socket", "*")
    wants: dict[str, Callable[[], float]] = {
        "Instructions per cycle": lambda: cpus(s, "instructions") / cpus(s, "cycles"),
        "Instructions a second": lambda: cpus(s, "instructions"),
        "Busy": lambda: cpus(s, "busy") / 2,
        "Memory reads": lambda: 64 * boxes(s, "imc*", "cas_read"),
        "Memory writes": lambda: 64 * boxes(s, "imc*", "cas_write"),
        "Last-level cache hits": lambda: cache_hits(s, labels["instance"]),
        "Package power": lambda: rate(f"socket{s}", "package_w"),
        "Memory power": lambda: rate(f"socket{s}", "dram_w"),
        "Data from other sockets": lambda: 64 / 9 * boxes(s, "upi*", "rx_data_flits"),
        "Frequency": lambda: TSC_HZ * cpus(s, "cycles") / cpus(s, "ref_cycles"),
        "Temperature": lambda: round(rate(f"socket{s}", "temp_c")),
        "Memory channels": lambda: channel(labels),
        "Top-down": lambda: top_down(s, legend.rpartition("}} ")[2]),
        "Time above 48 GB/s": lambda: float(memory(s) > 48e9),
    }
    return wants[title]()


def check_ours() -> None:
    with open("dist/grafana-dashboard.json", encoding="utf-8") as file:
        dashboard = json.load(file)
    hosts = dashboard["templating"]["list"][1]["query"]
    expect(f"count by (instance) ({hosts[hosts.index('{'):hosts.index('}') + 1]})", 2, lambda _: 1)
    assert memory("0") < 48e9 < memory("1")
    for panel in dashboard["panels"]:
        title, text = panel["title"], panel.get("description", "")
        count = 2 if "Only from kpcm" in text or "This needs kpcm" in text else 4
        for target in panel["targets"]:
            # In a minute, a sample that just misses a scrape is under 2%.
            query = target["expr"].replace("$instance", "kpcm|sensor")
            query = query.replace("$__rate_interval", "66s")
            if title == "Coverage":
                # The two servers want more counters than there are.
                expect(f"{query} > 0.2 < bool 1", 1, lambda _: 1)
            else:
                expect(query, 16 if title == "Memory channels" else count,
                       lambda labels: panel_value(title, target["legendFormat"], labels))


def select(name: str, labels: str) -> str:
    return f'rate({name}{{instance="sensor", {labels}}}[{WINDOW}])'


def intel_cores(s: str, labels: str) -> Iterator[tuple[str, float]]:
    events = {
        "Instructions_Retired_Any": "instructions", "Clock_Unhalted_Thread": "cycles",
        "L2_Cache_Hits": "mem_load_retired.l2_hit", "L2_Cache_Misses": "mem_load_retired.l2_miss",
        "L3_Cache_Hits": "mem_load_retired.l3_hit", "L3_Cache_Misses": "mem_load_retired.l3_miss",
    }
    for name, event in events.items():
        yield f"{select(name, labels)}/1000000", cpus(s, event) / 1e6
    events["Clock_Unhalted_Ref"] = "ref_cycles"
    for over, under in [("Instructions_Retired_Any", "Clock_Unhalted_Thread"),
                        ("Clock_Unhalted_Thread", "Clock_Unhalted_Ref"),
                        ("L3_Cache_Misses", "Instructions_Retired_Any"),
                        ("L2_Cache_Misses", "Instructions_Retired_Any")]:
        yield (f"{select(over, labels)}/{select(under, labels)}",
               cpus(s, events[over]) / cpus(s, events[under]))


def traffic(s: str) -> dict[str, float]:
    return {
        "DRAM_Reads": 64 * boxes(s, "imc*", "cas_read"),
        "DRAM_Writes": 64 * boxes(s, "imc*", "cas_write"),
        "Persistent_Memory_Reads": 64 * boxes(s, "imc*", "unc_m_pmm_rpq_inserts"),
        "Persistent_Memory_Writes": 64 * boxes(s, "imc*", "unc_m_pmm_wpq_inserts"),
    }


def intel_socket(s: str) -> Iterator[tuple[str, float]]:
    def unc(name: str) -> str:
        return select(name, f'socket="{s}"')

    flows = traffic(s)
    dram, pmem = ["DRAM_Writes", "DRAM_Reads"], list(flows)[2:]
    yield unc("Package_Joules_Consumed"), rate(f"socket{s}", "package_w")
    yield unc("DRAM_Joules_Consumed"), rate(f"socket{s}", "dram_w")
    for name in "PP0_Joules_Consumed PP1_Joules_Consumed CXL_Write_Mem CXL_Write_Cache".split():
        yield unc(name), 0
    for names in [[name] for name in flows] + [dram, pmem, list(flows)]:
        yield f"({'+'.join(map(unc, names))})/{MIB}", sum(flows[name] for name in names) / MIB
    yield (f"({'+'.join(map(unc, pmem))})/({'+'.join(map(unc, dram))})",
           sum(flows[name] for name in pmem) / sum(flows[name] for name in dram))
    for n in range(3):
        received = 64 / 9 * boxes(s, f"upi{n}", "rx_data_flits")
        # A flit of 21.5 bytes is three slots, and five go in six cycles.
        sent = 21.5 / 3 * (boxes(s, f"upi{n}", "tx_data_flits")
                           + boxes(s, f"upi{n}", "unc_upi_txl_flits.non_data"))
        capacity = 21.5 * 5 / 6 * boxes(s, f"upi{n}", "clock")
        for name, flow in [("Incoming_Data", received), ("Outgoing_Data_And_Non_Data", sent)]:
            link, labels = f"{name}_Traffic_On_Link_{n}", f'aggregate="system", socket="{s}"'
            yield f"{select(link, labels)}/{MIB}", flow / MIB
            yield f"{select('Utilization_' + link, labels)}*100", 100 * flow / capacity


def intel_states(source: str, shares: dict[int, float], rest: int) -> Iterator[tuple[str, float]]:
    ticks = select("Invariant_TSC", 'aggregate="system"')
    queries = {
        index: "100 * "
        + select("RawCStateResidency", f'aggregate="system", index="{index}", source="{source}"')
        + f" / ignoring(source, index) {ticks}" for index in range(11) if index != rest}
    for index, query in queries.items():
        yield query, 100 * shares.get(index, 0)
    yield "100 - " + " - ".join(queries.values()), 100 * (1 - sum(shares.values()))


def intel_queries() -> Iterator[tuple[str, float]]:
    for s in SOCKETS:
        yield from intel_cores(s, f'aggregate="socket", socket="{s}"')
        yield from intel_socket(s)
    yield from intel_cores("*", 'aggregate="system"')
    yield ("+".join(select(name, 'aggregate="system"') + f"/{MIB}" for name in traffic("*")),
           sum(traffic("*").values()) / MIB)
    yield from intel_states("core", {0: rate("cpu?", "busy") / 4, 6: rate("core?", "c6") / 2}, 1)
    yield from intel_states("uncore", {n: rate("socket?", f"c{n}") / 2 for n in (2, 6)}, 0)


if sys.argv[1] == "ours":
    check_ours()
else:
    WINDOW = "60s"
    for intel_query, value in intel_queries():
        expect(intel_query, 1, lambda _: value)
sys.exit(failures > 0)
