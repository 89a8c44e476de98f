export const localDriver = {
  name: 'local',
  type: 'default',
  needs: [],
  skips: {},
  async start() {},
}
