import argparse
import subprocess
import sys

from levt_jax.cli import glossary as command


def run(*arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run(parser.parse_args(map(str, arguments)))


def test_entries_go_to_standard_output_and_explanations_to_standard_error(write, capsys):
    path = write("de;en\nTür;door\nBank;bank\n;cat\nUfer;bank\nTür;door\n")
    assert run(path) == 0
    output, errors = capsys.readouterr()
    assert output == "door\tTür\nbank\tBank\nbank\tUfer\n"
    assert errors.replace(str(path), "FILE").splitlines() == [
        "FILE, line 4: skipped: 'cat' has no target.",
        "FILE, line 5: 'bank' is 'Ufer' here and 'Bank' on line 3. Either may be used.",
        "FILE, line 6: 'door' = 'Tür' repeats line 2.",
        "FILE (en to de): entries: 2, targets: 3, skipped rows: 1, conflicts: 1, duplicates: 1",
    ]


def test_languages_and_encoding_can_be_named(write, capsys):
    path = write("en,pl,de\nboat,łódź,Boot\n".encode("cp1250"))
    run(path, "--source", "Polish", "--target", "de", "--encoding", "cp1250")
    assert capsys.readouterr().out == "łódź\tBoot\n"


def test_forbidden_targets_are_listed(write, capsys):
    run(write("en,de,status\ncar,Auto,\ncar,Karre,deprecated\n"))
    output, errors = capsys.readouterr()
    assert output == "car\tAuto\n"
    assert "line 3: 'car' must not be 'Karre'." in errors and "forbidden targets: 1" in errors


def test_every_notice_is_listed(write, capsys):
    run(write("dog,Hund\n" * 21))
    assert capsys.readouterr().err.count("repeats line 1") == 20


def test_the_command_imports_neither_jax_nor_openpyxl():
    check = "import sys, levt_jax.cli.glossary; sys.exit(bool({'jax', 'openpyxl'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
