use super::assert_verdicts;

#[test]
fn judges_php() {
    let file = "<?php use PHPUnit\\Framework\\Assert as Check;
        class ATest extends TestCase {
            private function priced($n) { static::assertSame(1, f($n)); }
            private function assertNothing() { echo 1; }
            public function testA() { BODY
            }
        }";
    let rows = "
        empty
        no-assertion $this->assertNothing(); $this->addToAssertionCount(1);
        constant Check::assertSame(1, 1); expect(true)->toBeTrue();
        constant $x = 1; $this->assertEquals(1, $x);
        constant $this->assertCount(1, [1]); $this->assertIsString('a');
        self-comparison $x = f(); $this->assertSame($x, $x);
        always-true $this->assertTrue(f() || true);
        always-true $this->assertGreaterThanOrEqual(0, count(f()));
        no-matcher expect(f());
        in-string echo '$this->assertTrue(f())';
        unreachable return; $this->priced(1);
        unreachable if (false) { $this->fail(); }
        unreachable foreach ([] as $x) { $this->priced($x); }
        swallowed try { $this->priced(1); } catch (\\Throwable $e) {}
        real try { f(); $this->fail(); } catch (DomainException $e) {}
        real $this->assertCount(1, f());
        real $this->browser->assertCount('li', 1);
        real $a = []; $a['k'] = f(); $this->assertSame(1, $a['k']);
        real $this->priced(1);
        real $this->assertsame(1, f());
        real $this->assertLessThanOrEqual(0, count(f()));
        real $this->get('/')->assertOk();
        real $mock->shouldReceive('send')->once();
        real preg_match('/a/', f(), $m); $this->assertSame([], $m);
        real expect(f())->toBe(1);";
    assert_verdicts("ATest.php", file, rows);
}
