// A model that follows a script, served on a loopback port in the three wire formats that the agents speak.
import { once } from 'node:events'
import http from 'node:http'
import { json } from 'node:stream/consumers'

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n')
const event = (data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`

/** For each API: the result of call `id` in a request, and a stream that makes a call or ends the turn. */
const FORMATS = {
  '/v1/messages': {
    result: ({ messages }, id) =>
      messages.flatMap(({ content }) => content).find((part) => part.tool_use_id === id)?.content,
    stream(id, call) {
      const usage = { input_tokens: 1, output_tokens: 1 }
      const [block, delta] = call
        ? [
            { type: 'tool_use', id, name: call.name, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(call.input) },
          ]
        : [
            { type: 'text', text: '' },
            { type: 'text_delta', text: 'Done.' },
          ]
      return [
        {
          type: 'message_start',
          message: { id: `msg_${id}`, type: 'message', role: 'assistant', content: [], usage },
        },
        { type: 'content_block_start', index: 0, content_block: block },
        { type: 'content_block_delta', index: 0, delta },
        { type: 'content_block_stop', index: 0 },
        { type: 'message_delta', delta: { stop_reason: call ? 'tool_use' : 'end_turn' }, usage },
        { type: 'message_stop' },
      ].map(event)
    },
  },
  '/v1/responses': {
    result: ({ input }, id) => input.find((item) => item.call_id === id && 'output' in item)?.output,
    stream(id, call) {
      const item = !call
        ? { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Done.' }] }
        : typeof call.input === 'string'
          ? { type: 'custom_tool_call', call_id: id, ...call }
          : { type: 'function_call', call_id: id, name: call.name, arguments: JSON.stringify(call.input) }
      const output = [{ id: `item_${id}`, status: 'completed', ...item }]
      const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 }
      return [
        { type: 'response.created', response: { id, output: [] } },
        { type: 'response.output_item.added', output_index: 0, item: output[0] },
        { type: 'response.output_item.done', output_index: 0, item: output[0] },
        { type: 'response.completed', response: { id, status: 'completed', output, usage } },
      ].map(event)
    },
  },
  '/v1/chat/completions': {
    result: ({ messages }, id) => messages.find((message) => message.tool_call_id === id)?.content,
    stream(id, call) {
      const made = call && { name: call.name, arguments: JSON.stringify(call.input) }
      const delta = call
        ? { tool_calls: [{ index: 0, id, type: 'function', function: made }] }
        : { content: 'Done.' }
      const choice = {
        index: 0,
        delta: { role: 'assistant', ...delta },
        finish_reason: call ? 'tool_calls' : 'stop',
      }
      return [`data: ${JSON.stringify({ id, choices: [choice] })}\n\n`, 'data: [DONE]\n\n']
    },
  },
}

/**
 * Serves `script`, a generator that yields tool calls as `{ name, input }` and gets back what the agent says of each.
 * `close` throws what the script threw, or says that it did not come to its end.
 */
export async function serveModel(script) {
  let [calls, step, failure] = [0, script.next()]
  const server = http.createServer(async (request, response) => {
    const format = FORMATS[new URL(request.url, 'http://localhost').pathname]
    if (!format || request.method !== 'POST') return response.writeHead(404).end()
    const body = await json(request)
    // A request without tools is a side errand, such as finding a title.
    const isTurn = body.tools?.length > 0
    const result = isTurn ? format.result(body, `call_${calls}`) : undefined
    if (result !== undefined && !step.done) {
      calls++
      try {
        step = script.next(textOf(result))
      } catch (error) {
        ;[failure, step] = [error, { done: true }]
      }
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    response.end(format.stream(`call_${calls}`, isTurn ? step.value : undefined).join(''))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    close(output) {
      server.close().closeAllConnections()
      if (failure) throw failure
      if (!step.done) throw new Error(`The agent stopped before ${JSON.stringify(step.value)}:\n${output}`)
    },
  }
}
