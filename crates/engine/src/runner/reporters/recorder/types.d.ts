// The shapes that the recorder's modules hand each other. `../../recording/mod.rs` documents those of a scope.

export interface Ticket {
  /** The id that the test which started this process waits for. The runner's own processes have none. */
  parent?: string
  /** What ties the work to the test file that started it, if that file shares its process. */
  test?: Pick<Scope, 'owner' | 'uses'>
  /** The ids that the runner's processes above this one write at their end. */
  above?: string[]
}

export interface Script {
  file: string
  text: string
  ran: number[][]
}

export interface Taken {
  scripts: Script[]
  loaded: Set<string>
  /** Modules of which it is not known which functions ran. */
  opaque: Set<string>
  packages: Set<string>
}

export interface Used {
  scripts: Script[]
  loaded: string[]
  read: string[]
  listed: string[]
  probed: string[]
  written: string[]
  packages: string[]
  uses: string[]
  gap?: string
}

export interface Scope extends Partial<Used> {
  id: string
  owner?: 'job' | { file: string } | { module: string }
  process?: string
}

export namespace Vitest {
  interface State {
    filepath?: string
    config: {
      name?: string
      pool: string
      isolate?: boolean
      poolOptions?: Record<string, { isolate?: boolean }>
    }
    evaluatedModules?: { getModuleById(id: string): { meta?: { sourceMap?: string } } | undefined }
    ctx: { pool?: string; files: unknown[] }
  }
  interface Task {
    type: string
  }
}
