use super::assert_verdicts;

#[test]
fn judges_java() {
    let file = "import static org.junit.Assert.*; import static org.mockito.Mockito.*;
        import static org.assertj.core.api.Assertions.assertThat;
        class T { void priced(int n) { assertEquals(1, f(n)); } void assertNothing() { log(); }
        @Test void a() { BODY } }";
    let rows = r#"
        empty
        no-assertion assertNothing(); when(mock.get()).thenReturn(1);
        constant assertTrue("why", true); assertThat(1).isEqualTo(1); assertThat(1, is(1)); assert true;
        constant assertAll(() -> Assertions.assertEquals(1, 1));
        constant assertTrue(Boolean.TRUE, () -> "why"); assertThat(true).as("why").isTrue();
        constant assertArrayEquals(new int[] {1}, new int[] {1});
        self-comparison int x = f(); assertEquals(x, x);
        self-comparison int x = f(); assertThat(x).isEqualTo(x);
        self-comparison Till x = f(); assertThat(x).isSameAs(x);
        always-true assertTrue(f().size() >= 0);
        no-matcher assertThat(f()).as("why");
        no-matcher verify(mock);
        no-matcher assertThatCode(() -> f());
        in-string log("assertTrue(f())");
        unreachable if (false) { priced(1); }
        unreachable Runnable later = () -> priced(1);
        swallowed try { priced(1); } catch (IOException | AssertionError e) { log(e); }
        real try { f(); fail(); } catch (Exception expected) { }
        real assertTrue(() -> f());
        real assertThat(f()).usingRecursiveComparison().isEqualTo(1);
        real int[] n = {2, 1}; sort(n); assertArrayEquals(new int[] {1, 2}, n);
        real collector.checkThat(f(), is(1));
        real assertTrue("why", f());
        real assertEquals("why", 1, f());
        real assertThat("why", f());
        real assertThat(f(), is(1));
        real assertThrows(E.class, () -> f());
        real assertThatThrownBy(() -> f());
        real rows.forEach(this::priced);
        real then(mock).should().send();
        real get("/").then().statusCode(200);
        real thrown.expect(E.class); f();
        real assert f() == 1;"#;
    assert_verdicts("T.java", file, rows);
    assert_verdicts("T.java", "class T { @Property BODY }", "real boolean a(int n) { return f(n); }");
}
