//! Which files are tests.

use donedeck::suite::TestPaths;

#[test]
fn tests_their_data_and_runner_configs_are_known_by_path() {
    let paths = TestPaths::default();
    for path in "tests/a.py test/a.js a/__tests__/b.js spec/a_spec.rb spec/support/a.rb e2e/a.ts \
        test_a.py a_test.py a/tests.py a_test.go pkg/testdata/in.txt a.test.ts a.spec.tsx a.cy.js \
        src/test/java/A.java ATest.java Shop.Tests/A.cs integration_tests/a.py testing/a.py test.js \
        src/a/tests.rs src/test_utils.rs index.test-d.ts t/a.t features/a.feature a.bats \
        a/__snapshots__/b.snap a.golden fixtures/a.json golden/a.txt expected.json a.approved.txt \
        spec/fixtures/a.yml tests/cases/a.md conftest.py a/conftest.py src/sitecustomize.py pytest.py \
        pytest/__main__.py unittest.py pytest.ini tox.ini jest.config.mjs vitest.config.ts \
        .mocharc.yml src/setupTests.ts __mocks__/fs.js .cargo/config.toml .config/nextest.toml \
        phpunit.xml.dist .rspec .npmrc src/a-1.dist-info/entry_points.txt"
        .split_whitespace()
    {
        assert!(paths.holds(path), "{path}");
    }
    for path in "latest.rs contest/a.py attestation.go src/test_files.rs src/spec.py \
        openapi_spec.py spec/openapi.yaml specs/login/plan.md docs/testing.md docs/tests/how.md \
        tests/README.md src/click/testing.py src/snapshots/store.rs src/fixtures/model.py \
        src/shop/plugins/pytest.py node_modules/a/test/b.js .venv/lib/a/tests/conftest.py \
        tests/__pycache__/a.pyc .github/workflows/test.yml .ai/repo/test-baseline.txt"
        .split_whitespace()
    {
        assert!(!paths.holds(path), "{path}");
    }
}

#[test]
fn the_rules_globs_add_to_them() {
    let paths = TestPaths::new(&["qa".into(), "data/*.csv".into()]).unwrap();
    let held = ["qa/a/b.py", "data/a.csv", "data/a/b.csv", "qa.py"].map(|path| paths.holds(path));
    assert_eq!(held, [true, true, false, false]);
}
