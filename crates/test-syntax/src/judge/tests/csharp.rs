use super::assert_verdicts;

#[test]
fn judges_csharp() {
    let file = "using Check = Xunit.Assert; using static Xunit.Assert;
        class T { void Priced(int n) => Assert.Equal(1, F(n)); void AssertNothing() { Log(); }
        [Fact] async Task A() { BODY } }";
    let rows = r#"
        empty
        no-assertion AssertNothing(); await F();
        constant Check.Equal(1, 1); Assert.That(true, Is.True); Assert.IsTrue(true, "why"); true.Should().BeTrue();
        constant var x = 1; Assert.AreEqual(1, x); True(true);
        constant var ok = true; ok.ShouldBeTrue(); Assert.Equal(expected: new[] { 1 }, actual: new[] { 1 });
        self-comparison var x = F(); Assert.Equal(x, x);
        self-comparison var x = F(); x.Should().Be(x);
        self-comparison var x = F(); Assert.That(x, Is.EqualTo(x));
        self-comparison till.Id.Should().Be(till.Id);
        always-true Assert.True(F().Count >= 0);
        always-true Assert.Pass();
        always-true F().Count.Should().BeGreaterThanOrEqualTo(0);
        no-matcher F().Should();
        in-string Log("Assert.True(F())");
        unreachable return; Priced(1);
        unreachable void Later() { Priced(1); }
        swallowed try { Priced(1); } catch { }
        real try { Priced(1); } catch (IOException) { }
        real try { Priced(1); } catch (Exception e) when (e is IOException) { }
        real Assert.That(() => F());
        real Assert.True(userMessage: "why", condition: F());
        real Assert.Equal(new Till { Id = 1 }, new Till { Id = 1 });
        real Fake.CallTo(() => mailer.Send()).MustHaveHappened();
        real Equal(1, F());
        real view.Received().Click += handler;
        real Assert.That(F());
        real Assert.That(F(), Is.EqualTo(1));
        real await Assert.ThrowsAsync<E>(() => F());
        real Assert.Multiple(() => { Priced(1); });
        real F()?.ShouldBe(1);
        real mailer.Received(1).Send();
        real var n = 0; F(ref n); Assert.Equal(0, n);"#;
    assert_verdicts("T.cs", file, rows);
    let cases = "real int A() => F();\nno-assertion Task A() => F();";
    assert_verdicts("T.cs", "class T { [TestCaseSource(Rows)] BODY }", cases);
}
