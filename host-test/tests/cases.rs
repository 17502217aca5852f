//! The cases on the guest that is linked natively, which needs no runtime and so is quick.

use baton_host_test::conformance::shipped::{native, repository};
use baton_host_test::conformance::{Matrix, Suite};

#[test]
fn native_guest_passes_every_case() {
    let suite = Suite::read(&repository().join("host-test/cases")).unwrap();

    let matrix = Matrix::run(&suite, &mut [native()]);

    assert!(matrix.failures.is_empty(), "{matrix}");
}
