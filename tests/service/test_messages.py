import dataclasses
from datetime import UTC, datetime

import numpy as np
import pytest
from google.protobuf import json_format

from ltga.client import Run, RunState
from ltga.client.messages import ENUMS, MIRRORS, from_message, to_message
from ltga.core.errors import SpecError
from ltga.core.parameter import Parameter
from ltga.core.plugin_info import PluginInfo
from ltga.core.result import Result, StopReason
from ltga.core.settings import SCALAR_SETTINGS, Settings
from ltga.core.spec import ProblemSpec
from ltga.core.update import FrontChange, Merge, Point, Update
from ltga.v1 import run_pb2, spec_pb2

MESSAGES = {mirrored: message for message, mirrored in MIRRORS.items()}
TWO = {"z": "minimize", "a": "maximize"}
VALUES = {"on": True, "depth": 3, "rate": 2.0, "kind": "3", "off": False, "none": 0, "": ""}


def round_trip(value):
    message = to_message(value, MESSAGES[type(value)])
    return from_message(type(message).FromString(message.SerializeToString()), type(value))


@pytest.mark.parametrize("mirrored", MESSAGES)
def test_a_message_has_the_fields_of_its_dataclass(mirrored):
    fields = MESSAGES[mirrored].DESCRIPTOR.fields_by_name
    assert set(fields) - {"best_fitness_values"} == {
        field.name for field in dataclasses.fields(mirrored)
    }
    for field in dataclasses.fields(mirrored):
        if field.default is None or (mirrored is Settings and field.metadata):
            assert fields[field.name].has_presence or fields[field.name].is_repeated, field.name


@pytest.mark.parametrize("name", ENUMS)
def test_an_enum_has_the_members_of_its_class(name):
    unspecified, *values = getattr(run_pb2, name).keys()
    prefix = unspecified.removesuffix("UNSPECIFIED")
    assert values == [prefix + member.name for member in ENUMS[name]]


@pytest.mark.parametrize("setting", SCALAR_SETTINGS, ids=lambda setting: setting.name)
def test_every_setting_travels_exactly(setting):
    unusual = {bool: not setting.default, int: setting.maximum, float: 1 / 3, str: "gom"}
    settings = Settings(**{setting.name: unusual[setting.type]})
    assert round_trip(settings) == settings != Settings()


@pytest.mark.parametrize(
    "value",
    [
        Settings(),
        Settings(seed=0, target=0.0, maximize=False),
        Settings(warm_start=[[0, 1], ([1, 1], 0.0), (VALUES, -2.5, 1.0)]),
        Settings(interactions=[[0, 3], ["a", "b"]], metric_parameters={"linkage": "x"}),
        ProblemSpec("maxcut", {}, b"", "empty.txt"),
        ProblemSpec("trap", {"n": "5"}),
        Settings(objectives=TWO, reference=[2, -1.5], warm_start=[([0], {"a": 1, "z": 0})]),
        Update(best_fitness=(0.0, 1.0), hypervolume=0.0, front=FrontChange(whole=True)),
        Update(front_size=1, reference=(1.0, 2.0), front=FrontChange([Point(0, (0.0, 3.0))], [7])),
        Result((1.0, 2.0), [1], StopReason.TARGET, 1, objectives=TWO, hypervolume=2.0),
        Update(),
        Update(best_fitness=0.0, best_solution=[0, 255], tree=[Merge(0, 1, 0.1)], notice="é"),
        Result(None, [], StopReason.FAILED, 0, maximize=False, feasible=False, error="why"),
        Result(1.5, [1], StopReason.TARGET, 2**53 - 1, history=[Update(sequence=1)]),
        PluginInfo("metric", "m", "d", parameters=(Parameter("k", int, "", 0, minimum=0),)),
        Run("id", RunState.QUEUED, ProblemSpec("trap"), Settings(), datetime.now(UTC), Update()),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_value_comes_back_equal(value):
    assert round_trip(value) == value


def test_named_values_keep_their_types_and_order():
    values = round_trip(Result(0.0, [0], StopReason.TARGET, 1, best_values=VALUES)).best_values
    assert repr(values) == repr(VALUES)


def test_parameters_travel_as_a_command_line_gives_them():
    given = {"n": np.int64(5), "on": True, "rate": 1e-7, "sizes": [2, 3], "unset": None}
    sent = round_trip(ProblemSpec("p", given)).parameters
    assert sent == {"n": "5", "on": "true", "rate": "1e-07", "sizes": "[2, 3]"}


@pytest.mark.parametrize(
    "settings",
    [{"warm_start": [[0.5]]}, {"warm_start": [[2**40]]}, {"interactions": ["ab"]}],
    ids=str,
)
def test_what_a_message_cannot_hold_is_refused_by_name(settings):
    with pytest.raises(SpecError, match=next(iter(settings))):
        to_message(Settings(**settings), spec_pb2.Settings)


def test_settings_can_be_written_as_plain_json():
    text = '{"algorithm": "ltga", "max_evaluations": 10, "warm_start": [{"solution": [0, 1]}]}'
    settings = from_message(json_format.Parse(text, spec_pb2.Settings()), Settings)
    assert settings == Settings(algorithm="ltga", max_evaluations=10, warm_start=[[0, 1]])
