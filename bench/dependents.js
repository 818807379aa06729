/** A reverse dependency graph in plain JavaScript. */
export class Dependents {
  /** @type {Map<string, Set<string>>} */
  #users = new Map()

  /** @type {(user: string, used: string) => void} */
  add(user, used) {
    const users = this.#users.get(used)
    if (users) users.add(user)
    else this.#users.set(used, new Set([user]))
  }

  /** @param {string[]} files */
  of(files) {
    const reached = new Set(files)
    for (const file of reached) this.#users.get(file)?.forEach((user) => reached.add(user))
    return [...reached].slice(files.length)
  }
}
