// The fields that the reporters use of each runner's own objects, across the versions that they support.

/** What a test may throw. Any field may be missing, and so may the whole. */
export type Thrown = any
export type Kind = 'assertion' | 'error' | 'load' | 'timeout'

export namespace Ava {
  interface Failure {
    type?: string
    name?: string
    message?: string
    stack?: string
    assertion?: string
    formattedError?: string
    formattedDetails?: { label: string; formatted: string }[]
  }
  interface Change {
    data?: Change
    type: string
    testFile: string
    title?: string
    err?: Failure
    duration?: number
    skip?: boolean
    todo?: boolean
    period?: number
    forcedExit?: boolean
    pendingTests: Map<string, Set<string>>
  }
  interface Stats {
    declaredTests: number
    selectedTests: number
    remainingTests: number
  }
  interface Status {
    stats: { byFile: { get(file: string): Stats } }
    on(event: 'stateChange', listener: (change: Change) => void): void
  }
  interface Plan {
    data?: Plan
    status: Status
  }
  interface Globs {
    findTests(options: object): Promise<string[]>
  }
  interface Api {
    options: { match: string[]; globs: object; projectDir: string; require?: unknown[] }
    on(event: 'run', listener: (plan: Plan) => void): void
    run(this: Api, selection: object): unknown
  }
}

export namespace Jest {
  interface Config {
    setupFiles?: string[]
    setupFilesAfterEnv?: string[]
    globalSetup?: string
    globalTeardown?: string
    testEnvironment?: string
    resolver?: string
    snapshotResolver?: string
    snapshotSerializers?: string[]
    transform?: [pattern: string, module: string][]
  }
  interface Case {
    title: string
    ancestorTitles: string[]
    fullName: string
    status: string
    location?: { line: number } | null
    duration?: number | null
    failureMessages: string[]
    failureDetails?: { matcherResult?: unknown; code?: unknown }[]
  }
  interface FileResult {
    testResults: Case[]
    testExecError?: { message: string }
    failureMessage?: string | null
    perfStats?: { runtime: number }
  }
}

export namespace Mocha {
  interface Instance {
    files: string[]
    options: { file?: string | string[] }
    suite: Suite
    reporter(reporter: unknown): void
    run(this: Instance, ...options: unknown[]): unknown
    loadFiles(this: Instance, callback?: () => void): void
    loadFilesAsync(this: Instance, ...options: unknown[]): Promise<void>
  }
  interface Suite {
    file: string
    root: boolean
    tests: Test[]
    suites: Suite[]
    _onlyTests?: Test[]
    _onlySuites?: Suite[]
    bail(enabled: boolean): void
  }
  /** A test or a hook. */
  interface Test {
    type: string
    file: string
    title: string
    duration?: number
    parent?: Suite
    titlePath(): string[]
    fullTitle(): string
    retriedTest?(): Test | undefined
  }
  interface Runner {
    suite: Suite
    on(event: string, listener: (test: Test, error: Thrown) => void): void
  }
}

export namespace NodeTest {
  interface Failure {
    message: string
    cause?: Thrown
    failureType?: string
    signal?: string | null
    exitCode?: number | null
  }
  interface Details {
    type?: string
    error?: Failure
    duration_ms: number
  }
  /** Each type of event has some of these. */
  interface Data {
    name: string
    nesting: number
    file: string
    line?: number
    skip?: boolean | string
    todo?: boolean | string
    message: string
    details: Details
  }
}

export namespace Vitest {
  interface Config {
    name?: string
    typecheck?: { enabled?: boolean }
    includeTaskLocation?: boolean
    dangerouslyIgnoreUnhandledErrors?: boolean
    testNamePattern?: RegExp
    tagsFilter?: string[]
    setupFiles?: string[]
    globalSetup?: string[]
    snapshotSerializers?: string[]
    environment?: string
  }
  /** `server` is the name of `vite` before version 3. */
  type Served = Partial<Record<'vite' | 'server', { config: { configFileDependencies?: string[] } }>>
  interface Project extends Served {
    config: Config
    workspaceProject?: Project
  }
  interface Specification {
    0: Project
    1: string
    moduleId: string
    pool?: string
    project?: Project
  }
  type Finder = Record<string, ((...filters: unknown[]) => Promise<Specification[]>) | undefined>
  interface Instance extends Served {
    config: Config
    projects?: { config: Config }[]
    specifications?: Finder
    state: { getUnhandledErrors(): Thrown[] }
  }
  interface Task {
    name: string
    mode: string
    result?: { state: string; duration?: number; errors?: { message: string }[] }
    location?: { line: number }
    tasks?: Task[]
  }
  interface File extends Task {
    id: string
    filepath: string
    collectDuration?: number
    tasks: Task[]
  }
}
