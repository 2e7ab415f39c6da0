import pytest

from sidecar.errors import UserError
from sidecar.lists.harvest.code import terms_in_tree

SOURCES = {
    "py": 'ZORBLAX_LIMIT = "hunterzwei"  # commentio\nx = f"{y} hunterzwei"\n"""\nhunterzwei\n"""',
    "js": "const ZORBLAX_LIMIT = `hunterzwei ${x}`; /* commentio */ y = /hunterzwei/; z = {'hunterzwei': 1}",
    "jsx": 'const ZORBLAX_LIMIT = <p title="hunterzwei">hunterzwei</p>; // commentio',
    "ts": "const ZORBLAX_LIMIT: string = 'hunterzwei'; // commentio",
    "tsx": "const ZORBLAX_LIMIT = <p>\n  hunterzwei <b>hunterzwei</b></p>; // commentio",
    "java": 'class A { String ZORBLAX_LIMIT = """\n hunterzwei\n """; char c = \'"\'; } // commentio',
    "kt": 'val ZORBLAX_LIMIT = """hunterzwei""" // commentio',
    "scala": 'val ZORBLAX_LIMIT = s"hunterzwei" // commentio',
    "groovy": "def ZORBLAX_LIMIT = '''\nhunterzwei''' // commentio",
    "go": "const ZORBLAX_LIMIT = `\nhunterzwei` // commentio",
    "rs": 'const ZORBLAX_LIMIT: &str = r#"a "hunterzwei" b"#; // commentio',
    "c": '#define ZORBLAX_LIMIT "hunterzwei"\n/* commentio */',
    "cpp": 'auto ZORBLAX_LIMIT = R"(a "hunterzwei" b)"; // commentio',
    "m": 'NSString *ZORBLAX_LIMIT = @"hunterzwei"; // commentio',
    "cs": 'class A { string ZORBLAX_LIMIT = @"a\nhunterzwei", b = """\nhunterzwei\n"""; } // commentio',
    "swift": 'let ZORBLAX_LIMIT = """\nhunterzwei\n""" // commentio',
    "dart": "const ZORBLAX_LIMIT = '''\nhunterzwei'''; // commentio",
    "rb": "ZORBLAX_LIMIT = %w[hunterzwei] # commentio\nx = <<~TEXT\n  hunterzwei\nTEXT\n",
    "php": "hunterzwei<?php const ZORBLAX_LIMIT = 'hunterzwei'; // commentio\n$x = <<<A\nhunterzwei\nA;",
    "pl": "my $ZORBLAX_LIMIT = q{hunterzwei}; # commentio",
    "lua": "ZORBLAX_LIMIT = [[hunterzwei]] -- commentio",
    "ex": "ZORBLAX_LIMIT = ~s(hunterzwei) # commentio",
    "sh": "ZORBLAX_LIMIT=hunterzwei # commentio\ncurl -u hunterzwei a?hunterzwei=1 <<END\nhunterzwei\nEND\n",
    "sql": "INSERT INTO ZORBLAX_LIMIT VALUES ('hunterzwei', \"hunterzwei\"); -- commentio",
    "proto": 'enum A { ZORBLAX_LIMIT = 0 [x = "hunterzwei"]; } // commentio',
}


@pytest.fixture
def harvest(tmp_path):
    def terms(files, under=""):
        for name, text in files.items():
            (path := tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        return set(terms_in_tree(tmp_path / "shop" / under, lambda *_: None))

    return terms


@pytest.mark.parametrize("ending", SOURCES)
def test_names_are_taken_but_no_string_or_comment(harvest, ending):
    assert harvest({f"main.{ending}": SOURCES[ending]}) == {"ZORBLAX_LIMIT", "ZORBLAX"}


@pytest.mark.parametrize("ending", ["py", "js", "go", "java"])
def test_a_string_left_open_gives_nothing_away(harvest, ending):
    assert harvest({f"main.{ending}": 'zorblax = "a hunterzwei\n'}) == {"zorblax"}


def test_ordinary_words_and_misspelt_parts_are_no_names(harvest):
    source = "wallet = recieveAll(kubelet)\nclass ZephyrixClient: pass\n"
    assert harvest({"main.py": source}) == {"recieveAll", "kubelet", "ZephyrixClient", "Zephyrix"}


def test_the_names_of_files_folders_and_projects(harvest):
    files = {
        "quorvex/flimflux.md": "hunterzwei",
        "package.json": '{"name": "@acmeo/blorp", "description": "hunterzwei"}',
        "pyproject.toml": '[project]\nname = "snarfle"\n[[authors]]\nname = "hunterzwei"',
        "go.mod": "module example.com/team/gribble/v2\n",
        "pom.xml": "<parent><artifactId>hunterzwei</artifactId></parent><artifactId>wuzzle</artifactId>",
    }
    expected = {"quorvex", "flimflux", "acmeo", "blorp", "snarfle", "gribble", "wuzzle"}
    assert harvest(files) - {"pyproject", "pom"} == expected


def test_secrets_are_left_alone(harvest):
    files = dict.fromkeys((".env", "zorblax.pem", "secrets.py", "config.yaml"), "hunterzwei = 1")
    keys = ["AKIA" + "IOSFODNN7EXAMPLE", "ghp_" + "zorblax" * 5, "a94a8fe5ccb19ba61c4c", "xK9mQ2vB7nR4tY8wZ3"]
    assert harvest(files | {"main.py": "\n".join(keys)}) <= {"config"}


def test_ignored_vendored_and_generated_files_are_skipped(harvest):
    files = {
        ".git/info/exclude": "excludo.py",
        ".gitignore": "\ufeffbuild/\r\n*.gen.py\r\n/topmost.py\r\n",
        "app/.gitignore": "!keepo.gen.py\nlocalo.py",
        "app/main.js": "var hunterzwei=1;" * 1000,
    }
    names = "excludo.py topmost.py build/builto.py node_modules/vendoro.js app/localo.py app/mado.gen.py"
    files |= dict.fromkeys(names.split(), "hunterzwei = 1") | {"app/keepo.gen.py": "", "app/topmost.py": ""}
    assert harvest(files) == harvest({}, under="app") == {"keepo", "keepo.gen", "topmost"}


def test_a_link_out_of_the_tree_is_not_followed(harvest, tmp_path):
    (tmp_path / "outside.py").write_text("hunterzwei = 1")
    harvest({"main.py": ""})
    (tmp_path / "shop/linko").symlink_to(tmp_path)
    assert harvest({}) == set()


def test_a_large_tree_is_shared_among_processes(harvest, monkeypatch):
    monkeypatch.setattr("sidecar.lists.harvest.code._FILES_FOR_A_POOL", 2)
    assert harvest({"one.py": "zorblax = 1", "two.go": "var quorvex int"}) == {"zorblax", "quorvex"}


def test_a_missing_or_empty_tree_is_an_error_rather_than_no_terms(harvest):
    with pytest.raises(UserError, match="cannot read"):
        harvest({})
    with pytest.raises(UserError, match="holds no files"):
        harvest({".gitignore": ""})
