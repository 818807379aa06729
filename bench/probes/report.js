/**
 * Times `ask` on the process's JSON argument, and prints its cost and its sorted answer.
 *
 * @param {(input: any) => Promise<string[]>} ask
 */
export async function report(ask) {
  const input = JSON.parse(process.argv[2])
  const start = performance.now()
  const answer = await ask(input)
  const ms = performance.now() - start
  const bytes = process.resourceUsage().maxRSS * 1024
  console.log(JSON.stringify({ ms, bytes, answer: answer.toSorted() }))
}
