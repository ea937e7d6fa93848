import recipe from './recipe.mjs'

export default {
  title: 'Notes',
  url: 'https://example.org',
  baseUrl: '/',
  future: { v4: true, faster: true },
  themes: ['@docusaurus/theme-classic'],
  plugins: [['@docusaurus/plugin-content-docs', { routeBasePath: '/' }]],
  ...recipe,
}
