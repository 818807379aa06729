use super::assert_verdicts;

#[test]
fn judges_rust() {
    let file = "fn total(n: u8) -> u8 { assert!(n > 0); n }
        #[cfg(test)] mod tests {
            use pretty_assertions::assert_eq as same;
            fn priced(n: u8) { assert_eq!(total(n), 1) }
            fn is_send<T: Send>() {}
            macro_rules! sums { ($n:expr) => { assert_eq!(total($n), 1) }; }
            #[test] fn a() BODY
        }";
    let rows = r#"
        empty { /* assert!(f()) */ }
        no-assertion { let _ = total(1); }
        no-assertion -> Result<()> { f(); Ok(()) }
        constant { assert_eq!(2 + 2, 4, "{}", f()); assert_ne!(vec![1], vec![2]); }
        constant { let result = 2 + 2; same!(result, 4); }
        constant { assert_eq!(Some(1), Some(1)); assert_eq!("a".len(), 1); prop_assert!(true); }
        self-comparison { let x = f(); assert_eq!(x, x); }
        self-comparison { let x = f(); assert_eq!(&x, &x); }
        always-true { assert!(f() || true); }
        always-true { let r = f(); assert!(r.is_ok() || r.is_err()); }
        always-true { assert!(f().len() >= 0); }
        in-string { println!("assert!(f())"); }
        unreachable { return; assert!(f()); }
        unreachable { if false { panic!() } }
        unreachable { let _later = || assert!(f()); }
        swallowed { let _ = std::panic::catch_unwind(|| assert!(f())); }
        swallowed { if catch_unwind(|| assert!(f())).is_err() { log(); } }
        real { assert!(std::panic::catch_unwind(|| f()).is_err()); }
        real { if let Err(e) = catch_unwind(|| assert!(f())) { resume_unwind(e) } }
        real { let mut v = [2, 1]; f(&mut v[0]); assert_eq!(v[0], 1); }
        real { priced(1); }
        real { sums!(1); }
        real { is_send::<Till>(); }
        real { f().unwrap(); }
        real { assert!(matches!(f(), Some(1) if true)); }
        real { let mut n = 0; f(&mut n); assert_eq!(n, 0); }
        real { match f() { 1 => {} _ => assert!(false) } }
        real { insta::assert_snapshot!(f()); }
        real { mock.expect_send().times(1); }
        real -> Result<()> { f()?; Ok(()) }
        real -> Result<()> { if f() { return Err(E); } Ok(()) }"#;
    assert_verdicts("src/a.rs", file, rows);
}
