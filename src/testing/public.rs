//! `gatta test` and `gatta check`, for the library.

use std::fmt;

use super::cases::TestCase;
use super::files::TestFile;
use crate::load::{Loader, Warning};
use crate::source::{Diagnostic, Location, Result};

/// A test gives the same result every time, unless it is given another seed.
pub(crate) const DEFAULT_SEED: u64 = 0;

/// The result of one `test` block. It displays as `gatta test` prints it. [`Loader::test`] has an example.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct TestResult {
    /// The test's name.
    pub name: String,
    /// Where its name is written.
    pub location: Location,
    /// Each `expect` that failed, followed by the reasons; or the error that stopped the test. Empty if it passed.
    pub failures: Vec<Diagnostic>,
}

impl TestResult {
    /// Whether the test passed.
    pub fn passed(&self) -> bool {
        self.failures.is_empty()
    }
}

impl fmt::Display for TestResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.passed() {
            return write!(f, "  ok      {}", self.name);
        }
        writeln!(f, "  FAILED  {}", self.name)?;
        for failure in &self.failures {
            writeln!(f, "\n{failure}")?;
        }
        Ok(())
    }
}

impl TestCase {
    pub fn run(&self, seed: u64) -> TestResult {
        TestResult { name: self.name.clone(), location: self.location.clone(), failures: self.failures(seed) }
    }
}

impl Loader {
    /// Runs `test` blocks, as `gatta test` does.
    ///
    /// `name` is a file, a folder, a bundled game with its policies, or a bundled policy. It is an error if a
    /// file does not load. A test that fails is not an error.
    ///
    /// ```
    /// let text = r#"
    ///     fact n(n: int)  rule double { when n(1) then assert n(2) }
    ///     test "doubles one" { given n(1) expect n(2) }
    ///     test "doubles two" { given n(2) expect n(4) }
    /// "#;
    /// let results = gatta::Loader::new().file("double.rules", text).test("double.rules")?;
    /// assert!(results[0].passed());
    /// assert_eq!((results[1].name.as_str(), results[1].location.line()), ("doubles two", 4));
    /// assert_eq!(results[1].failures[0].message(), "expected `n(4)`");
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn test(&self, name: &str) -> Result<Vec<TestResult>> {
        let mut results = Vec::new();
        for file in TestFile::named(name)? {
            for case in self.tests(&file, &|_| true)? {
                results.push(case.run(DEFAULT_SEED));
            }
        }
        Ok(results)
    }

    /// The warnings that `gatta check` gives for a program, a game, a policy or a bundled game.
    ///
    /// It is an error if the file does not load, or if one of its tests is malformed. The tests are not run.
    ///
    /// ```
    /// let text = "fact n(n: int)  init { n(1) }  rule any { when n(?unused) then print 1 }";
    /// let warnings = gatta::Loader::new().file("any.rules", text).lint("any.rules")?;
    /// assert_eq!(warnings[0].lint, Some("unused_variable"));
    /// assert_eq!(warnings[0].diagnostic.location().unwrap().column(), 50);
    /// # Ok::<(), gatta::Error>(())
    /// ```
    pub fn lint(&self, name: &str) -> Result<Vec<Warning>> {
        self.load_with_tests(name)?.all_warnings(name, &[])
    }
}
