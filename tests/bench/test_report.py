import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

HOSTILE = "<script>alert(\"x\")</script><img src='y'>&amp;"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.images, self.text = set(), [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        if tag == "img":
            self.images.append(dict(attrs))

    def handle_data(self, data):
        self.text += data


@pytest.fixture(autouse=True)
def need_report(bench):
    bench.need("report")


def test_text_stays_text_and_the_page_is_self_contained(bench):
    library = ["-L", bench.direct(fault="throw")]
    bench(*library, "-t", HOSTILE, "-e", 8, 12, 16, "--runs", 1, status=1)
    bench.compare(*library, "-L", bench.direct("<i>peer"), "c2c:f32:8", "c2c:f32:12", status=1)
    bench("report", "result.csv", "compare.json", "--plots", "plots")

    page = Page(bench.folder / "report.html")
    assert HOSTILE in page.text
    assert "<i>peer" in page.text
    assert "|thanks</b>" in page.text
    assert not page.tags & {"script", "b", "i", "link", "a"}
    for image in page.images:
        kind, data = image["src"].split(",")
        assert kind == "data:image/svg+xml;base64"
        assert ElementTree.fromstring(base64.b64decode(data, validate=True)).tag.endswith("svg")
    for ending in ("svg", "png"):
        assert len(list((bench.folder / "plots").glob(f"*.{ending}"))) == len(page.images) > 8


def test_gearshifft_s_own_results_load(bench, shared):
    bench("report", *(shared / "data/gearshifft").glob("*.csv"))
    page = Page(bench.folder / "report.html")
    assert "Tesla K80" in page.text
    assert "juawei-a22" in page.text
    assert "Not enough GPU memory" in page.text
    assert any(image["alt"].startswith("Time to solution") for image in page.images)


def test_the_gpu_wins_only_with_its_transfers_counted(bench):
    bench("-L", "wingbeat", "-e", 8, "--runs", 1)
    head = (bench.folder / "result.csv").read_text().split("\n")[1:4]

    def write(name, context, transfer, transforms):
        rows = [
            f'"L","Outplace","Real","float",1,"powerof2",{1024 << i},0,0,0,{i},"Success",'
            f"0,0,0,{transfer},{time},{time},{transfer},0,99,0,0,0,0,0"
            for i, time in enumerate(transforms)
        ]
        (bench.folder / name).write_text("\n".join([context, *head, *rows]))

    write("cpu.csv", '; "PlanRigor","measure"', 5, [4, 2, 4, 8])
    write("gpu.csv", '; "A GPU", "CUDA Runtime", 13000', 2, [1, 1, 1, 1])
    bench("report", "cpu.csv", "gpu.csv")
    assert "the GPU wins from 16.0 KiB" in Page(bench.folder / "report.html").text


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "line 1"), ("{", "cannot read"), ("{}", "not written by"), (";\n;,1\n;,2\na", "line 4")],
)
def test_a_damaged_file_gets_a_clear_error(bench, text, message):
    (bench.folder / "bad").write_text(text)
    assert message in bench("report", "bad", status=2)
    assert not (bench.folder / "report.html").exists()
