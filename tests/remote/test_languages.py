"""The protos, as they are, in other languages. The tools and libraries are Debian's."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import trustme
from tests.remote.evaluators import essentials, solve_remotely
from tests.remote.test_examples import ROOT, expected, needs

pytestmark = pytest.mark.slow
JARS = [
    "protobuf",
    "grpc-api",
    "grpc-stub",
    "grpc-protobuf",
    "guava",
    "geronimo-annotation-1.3-spec",
]


def generate(folder, generator, plugin=None):
    command = ["protoc", "-I", ROOT / "protos", f"--{generator}_out={folder}"]
    if plugin:
        command += [f"--plugin=protoc-gen-grpc={shutil.which(plugin)}", f"--grpc_out={folder}"]
    subprocess.run([*command, *(ROOT / "protos").rglob("*.proto")], check=True)


@needs("go", "protoc", "protoc-gen-go", "protoc-gen-go-grpc")
def test_go_client_and_evaluator_with_tls_and_their_roles(start_server, stack, tmp_path):
    # Outside modules, Go finds the package `example` in GOPATH's `src`, and Debian's libraries.
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    folder = shutil.copytree(ROOT / "examples/go", tmp_path / "src/example")
    go = os.environ | {"GO111MODULE": "off", "GOPATH": f"{tmp_path}:/usr/share/gocode"}
    for step in "generate", "build":
        subprocess.run(["go", step], cwd=folder, env=go, check=True)

    authority, token = trustme.CA(), "0123456789abcdef"
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        pem := tmp_path / "server.pem"
    )
    (tokens := tmp_path / "tokens").write_text(f"{token}0 farm evaluator\n{token}1 ada user\n")
    server = start_server(tls_cert=pem, tls_key=pem, token_file=tokens)

    example = [folder / "example", "-server", server.address, "-tls-ca", ca]
    evaluator = subprocess.Popen([*example, "evaluate"], env={"LTGA_TOKEN": f"{token}0"})
    stack.enter_context(evaluator)
    stack.callback(evaluator.kill)
    output = subprocess.check_output(
        [*example, "solve"], env={"LTGA_TOKEN": f"{token}1"}, text=True
    )
    assert output == f"best fitness 40: [{' '.join('1' * 40)}]\n"
    client = server.client(token=f"{token}1", tls_ca=ca)
    assert [(run.name, run.owner) for run in client.runs()] == [("traps from Go", "ada")]
    assert essentials(solve_remotely(client, "go")) == expected()


@needs("javac", "protoc", "grpc_java_plugin")
def test_java_compiles(tmp_path):
    generate(tmp_path, "java", "grpc_java_plugin")
    jars = ":".join(str(Path("/usr/share/java", f"{name}.jar")) for name in JARS)
    subprocess.run(["javac", "-nowarn", "-cp", jars, *tmp_path.rglob("*.java")], check=True)
    assert (tmp_path / "ltga/v1/RunSpec.class").exists()


@needs("g++", "protoc", "grpc_cpp_plugin")
def test_cpp_compiles_after_the_headers_that_define_lowercase_macros(tmp_path):
    generate(tmp_path, "cpp", "grpc_cpp_plugin")
    headers = ["errno.h", "signal.h", "stdio.h", "sys/sysmacros.h", *tmp_path.rglob("*.grpc.pb.cc")]
    source = "".join(f"#include <{header}>\n" for header in headers)
    command = ["g++", "-std=gnu++17", "-fsyntax-only", "-I", tmp_path, "-xc++", "-"]
    subprocess.run(command, input=source, text=True, check=True)


@needs("protoc")
def test_csharp_is_generated(tmp_path):
    """Debian has no protobuf library for C# to compile it against."""
    generate(tmp_path, "csharp")
    assert "namespace Ltga.V1" in (tmp_path / "Optimizer.cs").read_text()
