import pytest

from ltga.engine import SpecError
from ltga.experiments.design import SCALES, read_designs
from ltga.experiments.findings import check


@pytest.mark.parametrize("scale", SCALES)
def test_shipped_experiments_are_sound(scale):
    designs = read_designs(["all"], scale)
    assert len(designs) == 5
    for design in designs.values():
        check(design)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("runs = 3", "runs = 0", r"\$\.runs"),
        ("runs = 3", "rns = 3", "unknown field `rns`"),
        ("runs = 3", "runs = ", "line 3"),
        ("quick = 2, ", "", "nothing for the scale quick"),
        ('label = "ils"', 'label = "learned"', "used twice"),
        ('label = "ils"', 'label = "../ils"', r"methods\[2\].label"),
        ('label = "ils"', 'label = "=1+1"', r"methods\[2\].label"),
        ("{ k = 4 }", "{ k = 4, n = 8 }", "n is set by"),
        ("{ k = 4 }", "{ k = 5 }", "pairwise on trap: trap: n must be a multiple"),
        ("{ k = 4 }", "{ k = 4 }\nlargest.exact = 3", "no method's label"),
        ("{ k = 4 }", "{ k = 4 }\noptimum.13 = 13", "no size of trap"),
        ("black_box = true", "seed = 1", "cannot set seed"),
        ("black_box = true", "blackbox = true", "ils on trap: there is no setting"),
        ("black_box = true", 'metric = "nope"', "metric must be one of"),
        ('algorithm = "gom"', 'algorithm = "gum"', "training or tree: algorithm must be"),
    ],
)
def test_mistakes_are_named_before_any_work(tiny, old, new, message):
    tiny.write_text(tiny.read_text().replace(old, new))
    with pytest.raises(SpecError, match=message):
        check(read_designs([str(tiny)], "quick")["tiny"])


def test_a_method_overrides_the_shared_settings(tiny):
    tiny.write_text("settings = { max_evaluations = 7 }\n" + tiny.read_text())
    methods = read_designs([str(tiny)], "quick")["tiny"].methods
    assert [method.settings["max_evaluations"] for method in methods] == [7, 7, 2000]


def test_the_extension_may_be_in_capitals(tiny):
    expected = read_designs([str(tiny)], "quick")
    assert read_designs([str(tiny.rename(tiny.with_suffix(".TOML")))], "quick") == expected
